import pytest

pytest.register_assert_rewrite("product")


@pytest.fixture
def tempered(tmp_path):
    from product import Product

    return Product(tmp_path)
