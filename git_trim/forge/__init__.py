"""Posting a result on GitHub and GitLab."""
