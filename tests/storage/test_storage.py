import shutil
import sqlite3
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

import scorelens
from scorelens import access
from scorelens.metrics import InputError, UnavailableError
from scorelens.storage import Database, backup, evaluations
from scorelens.storage.database import MIGRATIONS
from scorelens.storage.tables import metadata
from scorelens.studies import raters, results, store
from scorelens.teaching.examples import example
from tests.server import ROOT

RELEASED = ROOT / "tests/fixtures/release-0.1.0.db"


def contents(db):
    with db.read() as connection:
        return {t.name: sorted(map(repr, connection.execute(t.select()))) for t in metadata.sorted_tables}


@pytest.fixture
def released(tmp_path):
    return Database(f"sqlite:///{shutil.copy(RELEASED, tmp_path)}")


def test_the_migrations_build_the_declared_schema(db):
    with db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert not db.file or connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_each_migration_is_named_by_its_revision_in_order():
    scripts = list(ScriptDirectory(str(MIGRATIONS)).walk_revisions())[::-1]
    assert [script.revision for script in scripts] == sorted(Path(s.path).name.partition("_")[0] for s in scripts)


def test_evaluations_are_saved_renamed_extended_and_deleted(db):
    dataset = example("RAG")
    key = evaluations.save(db, "'; DROP TABLE evaluations; --", dataset)
    evaluations.rename(db, key, "new")
    (saved,) = evaluations.listed(db)
    assert (saved.name, evaluations.load(db, saved).fingerprint) == ("new", dataset.fingerprint)
    assert evaluations.load(db, saved).outputs == dataset.outputs
    evaluations.replace_data(db, saved, dataset.narrow(dataset.systems[:1]))
    with pytest.raises(InputError, match="changed elsewhere"):
        evaluations.replace_data(db, saved, dataset)
    assert evaluations.load(db, evaluations.listed(db)[0]).systems == dataset.systems[:1]
    evaluations.delete(db, key)
    assert evaluations.listed(db) == []


def test_a_database_of_release_0_1_0_opens_whole(released):
    """The fixture holds the RAG example's first three items, and simulated ratings. Never regenerate it."""
    (evaluation,) = evaluations.listed(released)
    dataset = evaluations.load(released, evaluation)
    assert [r.score for r in scorelens.score(dataset, evaluation.metrics).results] == pytest.approx([200 / 3, 100])
    assert dataset.outputs["keyword search"][1].text == "An adult ticket costs fifteen euros."
    imported, live = store.listed(released)
    assert results.record(released, imported)["value"].tolist() == [4.5, 2]
    record = results.record(released, live)
    assert (len(record), record["revision"].max(), record["check"].sum(), record["value"].isna().sum()) == (16, 2, 2, 1)
    assert (set(record["comment"]), live.design.rubric[1].name) == ({"", "second thoughts"}, "relevance")
    assert raters.by_token(released, "fixture-rater-token").name == "simulated rater"
    assert store.by_join_token(released, "fixture-join-token") == live
    assert store.texts(released, live.id).items == dataset.items
    assert access.is_signed_in(released, "fixture-browser")


def test_a_backup_moves_everything_to_either_database_and_back(released, db, new_database, tmp_path):
    back = Database(new_database("sqlite"))
    for name, old, new in (("there", released, db), ("back", db, back)):
        backup.backup(old, tmp_path / name)
        backup.restore(new, tmp_path / name)
    assert contents(back) == contents(released)
    assert all(contents(back).values())
    with pytest.raises(InputError, match="not empty"):
        backup.restore(db, tmp_path / "there")
    with pytest.raises(InputError, match="already exists"):
        backup.backup(db, tmp_path / "there")
    with pytest.raises(InputError, match="not a Scorelens backup"):
        backup.restore(db, ROOT / "README.md")


def test_sqlite_is_copied_before_a_migration_and_a_newer_schema_is_refused(released, tmp_path):
    future = shutil.copytree(MIGRATIONS, tmp_path / "future")
    head = sqlite3.connect(released.file).execute("SELECT version_num FROM alembic_version").fetchone()[0]
    script = (
        f'from alembic import op\nrevision, down_revision = "9999", "{head}"\ndef '
        'upgrade(): op.execute("DELETE FROM ratings")'
    )
    (future / "versions/9999_next.py").write_text(script)
    before = contents(released)
    assert contents(Database(str(released.engine.url), future))["ratings"] == []
    (copy,) = tmp_path.glob(f"*.schema-{head}.*.bak")
    assert contents(Database(f"sqlite:///{copy}")) == before
    with pytest.raises(UnavailableError, match="newer Scorelens"):
        Database(str(released.engine.url))


def test_a_failed_transaction_leaves_nothing(db):
    def half_a_write():
        with db.write() as connection:
            connection.execute(metadata.tables["preferences"].insert().values(name="a", value=1))
            connection.execute(sa.text("SELECT * FROM no_such_table"))

    with pytest.raises(UnavailableError):
        half_a_write()
    assert db.preference("a") is None
