"""An Alembic revision that installs the plain edition."""

from pathlib import Path

from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.execute(Path("snowid-plain.sql").read_text())
