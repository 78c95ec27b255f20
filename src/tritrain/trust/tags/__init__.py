"""How far a model of tags can be trusted. `docs/tags.md` explains the figures."""
