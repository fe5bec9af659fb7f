"""The look of every chart, and the figures that several pages draw."""
