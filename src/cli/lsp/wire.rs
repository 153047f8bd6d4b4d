//! Messages to and from the editor. Any thread can send one.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};

use crate::cli::failure::Failure;
use crate::cli::session::Session;

/// Why a request has no result.
pub(super) struct Refusal(pub(super) ErrorCode, pub(super) String);

pub(super) type Answer<T> = Result<T, Refusal>;

impl Refusal {
    /// One that the editor shows to the user.
    pub(super) fn because(reason: impl std::fmt::Display) -> Self {
        Self(ErrorCode::RequestFailed, reason.to_string())
    }

    /// One for a panic, which also goes to standard error, where editors keep a log.
    pub(super) fn internal(session: &Session, failure: &Failure) -> Self {
        failure.report(session);
        Self(ErrorCode::InternalError, failure.diagnostics().iter().map(|error| error.message()).collect())
    }
}

/// The editor's messages, until it closes its end. One that cannot be read is an error, and later ones still come.
pub(super) fn receive() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        while let Some(message) = Message::read(&mut io::stdin().lock()).transpose() {
            let is_last = message.as_ref().is_err_and(|error| error.kind() != ErrorKind::InvalidData);
            if sender.send(message).is_err() || is_last {
                break;
            }
        }
    });
    receiver
}

pub(super) fn send(message: impl Into<Message>) {
    // An editor that has stopped reading closes standard input too, which ends the server.
    let _ = message.into().write(&mut io::stdout().lock());
}

/// For a request to the editor.
pub(super) fn new_id() -> RequestId {
    static NEXT: AtomicI32 = AtomicI32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed).into()
}

pub(super) fn notify<N: lsp_types::notification::Notification>(params: N::Params) {
    send(Notification::new(N::METHOD.to_owned(), params));
}

pub(super) fn respond<R: lsp_types::request::Request>(id: RequestId, answer: Answer<R::Result>) {
    match answer {
        Ok(result) => send(Response::new_ok(id, result)),
        Err(refusal) => refuse(id, refusal),
    }
}

pub(super) fn refuse(id: RequestId, Refusal(code, message): Refusal) {
    send(Response::new_err(id, code as i32, message));
}
