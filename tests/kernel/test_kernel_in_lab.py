from ligui.testing import call
from tests.support.basics import ligui_command
from tests.support.notebook import PATIENT, kernel_environment, serve_jupyter


def test_approval_rewind_and_run_all_in_jupyterlab(tmp_path):
    assert ligui_command("kernel", "install", env=kernel_environment(tmp_path)).returncode == 0
    with serve_jupyter(tmp_path) as jupyter:
        write = call("write_file", path="haiku.txt", content="古池や\n")
        jupyter.model.play([write, "Written.", write])
        notebook = jupyter.open(kernel="ligui")
        notebook.run(f"%%py\n{PATIENT}", "Write a haiku", "%%py\nprint(run.status)")
        notebook.button("Approve").click()
        assert notebook.finish()[2][0]["text"] == "done\n"
        assert (tmp_path / "haiku.txt").read_text(encoding="utf-8") == "古池や\n"

        notebook.run("/rewind")
        notebook.page.locator(".jp-Stdin-input").fill("y")
        notebook.page.locator(".jp-Stdin-input").press("Enter")
        notebook.page.locator(".cm-content", has_text="Write a haiku").wait_for()
        assert not (tmp_path / "haiku.txt").exists()

        notebook.run("Once more", "%%py\nprint('too far')")
        notebook.button("Stop").click()
        stopped, following = notebook.finish()
        assert "did not finish: stopped" in stopped[-1]["evalue"]
        assert following == []
        notebook.close()
