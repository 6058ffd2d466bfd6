"""Word vectors and text classifiers: training, storing and scoring."""
