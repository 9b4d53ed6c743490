"""Long work beside the station: teaching, training and evaluating."""
