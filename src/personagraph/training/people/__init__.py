"""Training the people model, and the parts that the published methods share with it."""
