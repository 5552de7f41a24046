"""Keeping tests from changing the user's files, and from reaching the user's services.

git trim runs code that the user never ran, such as a new test against the old code. The sandbox
stops the accidents that can follow. It is no defence against code that was written to escape: tests
can read what the user can, and a race can outwit the checks in guard.py.
"""
