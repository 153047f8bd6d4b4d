"""The set-ups in docs/editors.md, as they stand there."""

import os
import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/editors.md").read_text()


@pytest.fixture
def run(tmp_path):
    """Runs a shell command in a home folder that has the page's files."""
    for name, text in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment["HOME"] = str(tmp_path)
    return lambda command: subprocess.check_output(
        command, shell=True, cwd=tmp_path, env=environment, text=True, timeout=100, stdin=subprocess.DEVNULL
    )


def test_neovim_shows_diagnostics_and_lenses_and_formats(run, tmp_path):
    (tmp_path / "draft.pdll").write_text("Pattern P=>replace op<arith.subi>(x:Value,x) with x;\nPattern => erase oops;")
    (tmp_path / "drive.lua").write_text("""
        vim.cmd.edit("draft.pdll")
        local function verdict()
          local first = vim.lsp.codelens.get({ bufnr = 0 })[1]
          return first and first.lens.command.title:match("^refuted")
        end
        vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 and verdict() ~= nil end)
        io.write(vim.diagnostic.get(0)[1].message:match("[^\\n]*"), "\\n", verdict(), "\\n")
        vim.lsp.buf.format({ timeout_ms = 60000 })
        io.write(vim.fn.getline(1))
    """)
    assert run('nvim --headless -c "luafile drive.lua" -c "qall!"').split("\n") == [
        "`oops` is not defined",
        "refuted",
        "Pattern P => replace op<arith.subi>(x: Value, x) with x;",
    ]


def test_helix_finds_the_server(run):
    assert re.search(r"✓.* pdlvm: .*/pdlvm", run("hx --health pdll"))
