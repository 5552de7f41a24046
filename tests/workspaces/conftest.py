from environments.conftest import drive  # noqa: F401
