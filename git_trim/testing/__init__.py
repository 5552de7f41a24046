"""Running candidates, and turning those runs into answers that can be trusted.

`tester.Tester` is the way in. An environment gives an `Outcome` for a command; we keep it as an
`Observation`; and set beside the tip's, it is either as good or a `Failure`.
"""
