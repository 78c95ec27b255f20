"""How the labeled rows were chosen, as far as the data shows it."""
