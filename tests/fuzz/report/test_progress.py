import pytest

from fuzz.report import progress


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_progress_goes_to_standard_error(monkeypatch, capsys, terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_FRAMES", 0)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LOG_LINES", 0)
    with progress.progress_display(2000, None) as show:
        show(progress.Progress(programs=1234, findings=2))
    out, err = capsys.readouterr()
    assert (out, "programs: 1,234" in err, "\x1b" in err) == ("", True, terminal == "1")
