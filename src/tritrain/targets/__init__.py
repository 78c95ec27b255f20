"""What is predicted: reading labels, calibrating and scoring answers, and the answer columns."""
