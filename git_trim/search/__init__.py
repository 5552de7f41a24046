"""Finding what can go.

`state` and `passes` are pure: numbers and rulings go in, and a set of numbers comes out. A stage
puts them to work on a real change and returns what it found, and a mode is a list of stages.
Start at `modes`.
"""
