import pytest

pytest.register_assert_rewrite("tests.lockstep.support")
