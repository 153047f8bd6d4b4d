"""Starts the `pdlvm` on the PATH as the server of pytest-lsp's client, in an empty folder.

In the texts of these tests, `‸` marks the cursor.
"""

import asyncio
import re

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path


def lines_of(text):
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)


def position_of(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def offset_of(text, position):
    lines = lines_of(text)
    start = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return len("".join(lines[: position.line]) + start)


class Document:
    """An open file, of which the test knows the text."""

    def __init__(self, editor, name, marked):
        self.editor, self.client, self.version = editor, editor.client, 1
        self.uri = name if ":" in name else from_fs_path(str(editor.folder / name))
        self.id = types.TextDocumentIdentifier(self.uri)
        self.text = marked.replace("‸", "")
        self.cursor = position_of(marked, max(marked.find("‸"), 0))
        item = types.TextDocumentItem(self.uri, "pdll", self.version, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def replace(self, old, new):
        start = self.text.index(old)
        where = types.Range(position_of(self.text, start), position_of(self.text, start + len(old)))
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        changed = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        change = types.TextDocumentContentChangePartial(range=where, text=new)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(changed, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def whole(self):
        return types.Range(types.Position(0, 0), position_of(self.text, len(self.text)))

    def __getitem__(self, where):
        return self.text[offset_of(self.text, where.start) : offset_of(self.text, where.end)]

    async def diagnostics(self, until=lambda _: True):
        """Those of the present text, once they are as `until` wants."""

        def arrived():
            last = self.editor.published.get(self.uri)
            return last and last.version == self.version and until(list(last.diagnostics))

        await self.editor.wait(arrived)
        return list(self.editor.published[self.uri].diagnostics)

    async def ask(self, method, **params):
        """Sends a request about this document, at the cursor if the request has a position."""
        method = f"textDocument/{method}"
        params_type = types.METHOD_TO_TYPES[method][2]
        if hasattr(params_type, "position"):
            params.setdefault("position", self.cursor)
        return await self.client.protocol.send_request_async(method, params_type(text_document=self.id, **params))


class Editor:
    def __init__(self, folder):
        self.folder, self.published, self.refreshes = folder, {}, 0
        self.news, self.client = asyncio.Event(), None

    async def start(self, *flags, can_refresh=False):
        self.client = pytest_lsp.LanguageClient(converter_factory=pytest_lsp.client.default_converter)

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params
            self.news.set()

        @self.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refreshed(_):
            self.refreshes += 1
            self.news.set()

        await self.client.start_io("pdlvm", "lsp", *flags)
        capabilities = pytest_lsp.client_capabilities("visual-studio-code")
        capabilities.workspace.code_lens = types.CodeLensWorkspaceClientCapabilities(refresh_support=can_refresh)
        params = types.InitializeParams(capabilities, root_uri=from_fs_path(str(self.folder)))
        self.capabilities = (await self.client.initialize_session(params)).capabilities
        return self

    async def wait(self, has_happened):
        while not has_happened():
            self.news.clear()
            await asyncio.wait_for(self.news.wait(), 60)

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def open(self, marked, name="rules.pdll"):
        return Document(self, name, marked)

    @staticmethod
    def edited(text, edits):
        spans = [(offset_of(text, it.range.start), offset_of(text, it.range.end), it.new_text) for it in edits]
        for start, end, new in sorted(spans, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    @staticmethod
    def line_at(location):
        """The name of a saved file, and the text from the location to the end of its line."""
        with open(to_fs_path(location.uri), encoding="utf-8-sig") as file:
            line = file.read().split("\n")[location.range.start.line]
        return location.uri.rsplit("/", 1)[1], line[location.range.start.character :]


@pytest.fixture
async def unstarted(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "my rülés"
    folder.mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    editor = Editor(folder)
    yield editor
    await editor.client.shutdown_session()
    await editor.client.stop()


@pytest.fixture
async def editor(unstarted):
    return await unstarted.start()
