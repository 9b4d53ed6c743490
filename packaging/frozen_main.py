"""The frozen build's entry point."""

import multiprocessing

from app.cli.main import main

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a camera's driver is this program, started again
    main()
