"""What every learnt part shares: the network and its optimiser, declared features, and the model file."""
