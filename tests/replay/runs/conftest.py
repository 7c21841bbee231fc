from tests.support.fake_driver import fake, unrehearsed  # noqa: F401
