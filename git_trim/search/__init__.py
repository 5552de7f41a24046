"""Finding what can go. Pure: piece numbers and answers in, a set of numbers out."""
