MESSAGES: tuple[str, ...] = ()
