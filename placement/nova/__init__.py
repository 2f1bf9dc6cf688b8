"""All that knows Nova. It uses only the model."""
