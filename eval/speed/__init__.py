"""What relook takes in time and money: one comparison, uploads, long lists, and a model's questions."""
