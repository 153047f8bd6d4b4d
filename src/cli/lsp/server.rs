//! Takes the editor's messages in turn, and hands each request to the module that answers it.
//!
//! Diagnostics are sent whenever no message waits, so a burst of edits is analysed once.

use std::path::PathBuf;
use std::sync::mpsc::TryRecvError;

use lsp_server::{ErrorCode, Message, Notification, Request};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{GotoDefinitionResponse, PrepareRenameResponse, PublishDiagnosticsParams, TextEdit, Uri};
use pdlvm_compiler::Diagnostic;
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::lens::Lenses;
use super::text::path_of;
use super::wire::{self, Answer, Refusal};
use super::workspace::{Workspace, is_pdll, key};
use super::{Lsp, completion, diagnostics, fixes, highlighting, hints, hover, navigation, rename, signatures};
use crate::cli::failure::Outcome;
use crate::cli::panics;
use crate::cli::session::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    New,
    Running,
    ShutDown,
}

struct Server<'a> {
    session: &'a Session,
    workspace: Workspace<'a>,
    lenses: Lenses,
    stage: Stage,
    /// The document that was edited last. Its diagnostics go first.
    edited: PathBuf,
}

/// Runs until the editor says `exit`, or closes its end.
pub(super) fn serve(session: &Session, options: &Lsp) -> Outcome {
    let (workspace, messages) = (Workspace::new(session, options), wire::receive());
    let lenses = Lenses::new().map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
    let mut server = Server { session, workspace, lenses, stage: Stage::New, edited: PathBuf::new() };
    loop {
        let message = match messages.try_recv() {
            Ok(message) => message,
            Err(TryRecvError::Empty) if server.publish_one() => continue,
            Err(_) if let Ok(message) = messages.recv() => message,
            Err(_) => break,
        };
        match message {
            Ok(Message::Request(request)) => server.request(request),
            Ok(Message::Notification(notification)) if notification.method == told::Exit::METHOD => break,
            Ok(Message::Notification(notification)) => server.notification(notification),
            Ok(Message::Response(_)) => {}
            Err(error) => session.report(&Diagnostic::error(format!("cannot read a message of the editor: {error}"))),
        }
    }
    match server.stage {
        Stage::ShutDown => Ok(()),
        _ => Err(Diagnostic::error("the editor left without a `shutdown`").into()),
    }
}

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true },
        "completionProvider": { "triggerCharacters": [".", "<", "\"", "/", "{", "^", ":"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "documentLinkProvider": {},
        "inlayHintProvider": true,
        "codeActionProvider": { "codeActionKinds": [lsp_types::CodeActionKind::QUICKFIX] },
        "codeLensProvider": {},
        "renameProvider": { "prepareProvider": true },
        "documentFormattingProvider": true,
        "semanticTokensProvider": { "legend": highlighting::legend(), "full": true },
    })
}

/// The whole text laid out, with the line ends that it has. One with a syntax error stays as it is.
fn formatting(analysis: &Analysis) -> Option<Vec<TextEdit>> {
    let old = analysis.text.as_str();
    let new = pdlvm_pdll::format(old, if old.contains("\r\n") { "\r\n" } else { "\n" }).ok()?;
    Some(Vec::from_iter((new != old).then(|| analysis.text.edit(0..old.len(), new))))
}

fn invalid(error: impl std::fmt::Display) -> Refusal {
    Refusal(ErrorCode::InvalidParams, error.to_string())
}

impl Server<'_> {
    fn request(&mut self, request: Request) {
        let id = request.id.clone();
        let outcome = match (self.stage, &*request.method) {
            (Stage::New, asked::Initialize::METHOD) => {
                self.initialize(request);
                Ok(())
            }
            (Stage::New, _) => Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first".into())),
            (Stage::ShutDown, _) => Err(Refusal(ErrorCode::InvalidRequest, "only `exit` can follow `shutdown`".into())),
            (Stage::Running, asked::Shutdown::METHOD) => {
                self.stage = Stage::ShutDown;
                wire::respond::<asked::Shutdown>(request.id, Ok(()));
                Ok(())
            }
            (Stage::Running, _) => panics::catch("pdlvm", || Ok(self.dispatch(request))).unwrap_or_else(|failure| {
                self.workspace.refresh();
                Err(Refusal::internal(self.session, &failure))
            }),
        };
        outcome.unwrap_or_else(|refusal| wire::refuse(id, refusal));
    }

    /// Only the few fields that matter are looked at, so that no editor is refused for another.
    fn initialize(&mut self, Request { id, params, .. }: Request) {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let roots = folders.chain([&params["rootUri"]]).filter_map(|uri| uri.as_str()?.parse::<Uri>().ok());
        self.workspace.roots = roots.map(|uri| path_of(&uri)).collect();
        self.workspace.roots.dedup();
        self.lenses.can_refresh = params["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true;
        self.stage = Stage::Running;
        let info = json!({ "name": self.session.program_name(), "version": env!("CARGO_PKG_VERSION") });
        wire::send(lsp_server::Response::new_ok(id, json!({ "capabilities": capabilities(), "serverInfo": info })));
    }

    /// Responds to a request about one document, or says why not.
    fn dispatch(&mut self, Request { id, method, params }: Request) -> Answer<()> {
        let workspace = &mut self.workspace;
        let uri = serde_json::from_value::<Uri>(params["textDocument"]["uri"].clone()).map_err(invalid);
        let position = serde_json::from_value(params["position"].clone()).map_err(invalid);
        let range = serde_json::from_value(params["range"].clone()).map_err(invalid);
        macro_rules! answers {
            ($analysis:ident: $($request:ident => $result:expr,)*) => {
                match &*method {
                    $(asked::$request::METHOD => {
                        let $analysis = &*workspace.analysis(&uri?)?;
                        wire::respond::<asked::$request>(id, Ok($result));
                    })*
                    asked::CodeLensRequest::METHOD => self.lenses.ask(id, &*workspace.analysis(&uri?)?),
                    _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
                }
            };
        }
        answers! { analysis:
            Completion => Some(completion::complete(workspace, analysis, position?).into()),
            HoverRequest => hover::hover(analysis, position?),
            SignatureHelpRequest => signatures::help(analysis, position?),
            GotoDefinition => navigation::definition(analysis, position?).map(|it| GotoDefinitionResponse::Array(vec![it])),
            References => navigation::references(workspace, analysis, position?, params["context"]["includeDeclaration"] == true),
            DocumentSymbolRequest => Some(navigation::outline(analysis, analysis.tree()).into()),
            DocumentLinkRequest => Some(navigation::links(analysis)),
            InlayHintRequest => Some(hints::inlay_hints(analysis, range?)),
            CodeActionRequest => Some(fixes::code_actions(analysis, range?, &workspace.options.allow)),
            PrepareRenameRequest => Some(PrepareRenameResponse::Range(rename::subject(analysis, position?)?.1)),
            Rename => Some(rename::rename(workspace, analysis, position?, params["newName"].as_str().unwrap_or_default())?),
            SemanticTokensFullRequest => Some(highlighting::semantic_tokens(analysis).into()),
            Formatting => formatting(analysis),
        }
        Ok(())
    }

    fn notification(&mut self, Notification { method, params }: Notification) {
        if self.stage == Stage::Running
            && let Err(error) = self.take_note(&method, params)
        {
            self.session.report(&Diagnostic::error(format!("cannot read the editor's `{method}`: {error}")));
        }
    }

    fn take_note(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            told::DidOpenTextDocument::METHOD => {
                let opened: lsp_types::DidOpenTextDocumentParams = serde_json::from_value(params)?;
                self.edited = key(&opened.text_document.uri);
                self.workspace.open(opened.text_document);
            }
            told::DidChangeTextDocument::METHOD => {
                let lsp_types::DidChangeTextDocumentParams { text_document: it, content_changes } =
                    serde_json::from_value(params)?;
                self.edited = key(&it.uri);
                self.workspace.change(&it.uri, it.version, content_changes);
                self.lenses.abandon(&it.uri);
            }
            told::DidCloseTextDocument::METHOD => {
                let uri = serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.workspace.close(&uri);
                self.lenses.abandon(&uri);
                wire::notify::<told::PublishDiagnostics>(PublishDiagnosticsParams::new(uri, Vec::new(), None));
            }
            told::DidSaveTextDocument::METHOD | told::DidChangeWatchedFiles::METHOD => {
                self.workspace.refresh();
                self.lenses.refresh();
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends the diagnostics of one document that is due, and says whether there was any.
    fn publish_one(&mut self) -> bool {
        let due =
            self.workspace.documents.iter_mut().filter(|(path, document)| !document.is_published && is_pdll(path));
        let Some((_, document)) = due.min_by_key(|(path, _)| **path != self.edited) else { return false };
        document.is_published = true;
        let (uri, version, workspace) = (document.text.uri.clone(), document.version, &mut self.workspace);
        let found = panics::catch("pdlvm", || {
            let Ok(analysis) = workspace.analysis(&uri) else { return Ok(Vec::new()) };
            let problems = diagnostics::problems(&analysis, &workspace.options.allow);
            Ok(problems.iter().map(|problem| problem.for_editor(&analysis)).collect())
        });
        let found = found.unwrap_or_else(|failure| {
            vec![lsp_types::Diagnostic::new_simple(Default::default(), Refusal::internal(self.session, &failure).1)]
        });
        wire::notify::<told::PublishDiagnostics>(PublishDiagnosticsParams::new(uri, found, Some(version)));
        true
    }
}
