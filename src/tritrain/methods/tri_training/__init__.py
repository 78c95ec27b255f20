"""Tri-training and its forms, TDDC among them."""
