"""`trace init`."""


def test_init_writes_a_sound_project_and_overwrites_nothing(trace):
    assert "evals/trace.yaml" in trace.json("init")["written"]
    assert trace("validate", "--strict").status == 0
    assert "*" not in (trace.store / ".gitignore").read_text().split()
    trace.write("evals/look-around.yaml", "mine")
    assert trace.json("init")["written"] == []
    assert (trace.root / "evals/look-around.yaml").read_text() == "mine"
