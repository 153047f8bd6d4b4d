//! Ways around the files: definitions, references, the outline and the links of includes.

use lsp_types::{DocumentLink, DocumentSymbol, Location, Position, SymbolKind};
use pdlvm_pdll::names::{Symbol, op_name_around};
use pdlvm_pdll::syntax::{Node, SyntaxKind as K, child, token};
use pdlvm_pdll::{FileId, Inclusion, Span, real_path};

use super::analysis::{Analysis, Target, spelling};
use super::signatures::in_one_line;
use super::text::uri_of;
use super::workspace::Workspace;
use super::{hover, ods};

fn start_of(inclusion: &Inclusion) -> Option<Location> {
    Some(Location::new(uri_of(&real_path(inclusion.path.as_ref()?)), Default::default()))
}

pub(super) fn definition(analysis: &Analysis, position: Position) -> Option<Location> {
    match analysis.target(position)?.0 {
        Target::Symbol(symbol) => Some(analysis.location(symbol.span)),
        Target::Predefined(name) => Some(ods::constraint(analysis, &name)?.location),
        Target::Op(name) | Target::Attribute(name, _) => Some(ods::op(analysis, &name)?.location),
        Target::Include(inclusion) => start_of(inclusion),
    }
}

/// Calls `visit` with `symbol`, and again with that symbol as each other file that includes its declaration sees it.
pub(super) fn in_each_file(
    workspace: &mut Workspace<'_>,
    (analysis, symbol): (&Analysis, &Symbol),
    mut visit: impl FnMut(&Analysis, &Symbol),
) {
    visit(analysis, symbol);
    if symbol.scope.is_some() {
        return;
    }
    let declared = analysis.location(symbol.span);
    for text in workspace.texts_with(symbol.name.text()).into_iter().filter(|text| text.uri != analysis.text.uri) {
        let other = workspace.analyze(text);
        let is_it = |it: &&Symbol| it.name.text() == symbol.name.text() && other.location(it.span) == declared;
        other.names().symbols().iter().filter(is_it).for_each(|symbol| visit(&other, symbol));
    }
}

/// Where `symbol` is declared and used, in a file and its includes.
pub(super) fn mentions(analysis: &Analysis, symbol: &Symbol) -> Vec<Location> {
    let names = analysis.names();
    let mentions = names.mentions().iter().filter(|it| it.symbol.is_some_and(|it| names[it].span == symbol.span));
    mentions.map(|mention| analysis.location(mention.span)).collect()
}

pub(super) fn sorted(mut locations: Vec<Location>) -> Vec<Location> {
    locations.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    locations.dedup();
    locations
}

pub(super) fn references(
    workspace: &mut Workspace<'_>,
    analysis: &Analysis,
    position: Position,
    with_declaration: bool,
) -> Option<Vec<Location>> {
    let (record, mut found) = (&analysis.record, Vec::new());
    match analysis.target(position)?.0 {
        Target::Symbol(symbol) => {
            in_each_file(workspace, (analysis, symbol), |analysis, symbol| found.extend(mentions(analysis, symbol)));
            let declared = analysis.location(symbol.span);
            found.retain(|location| with_declaration || *location != declared);
        }
        Target::Predefined(name) => {
            let unbound = analysis.names().mentions().iter().filter(|it| it.symbol.is_none()).map(|it| it.span);
            let uses = unbound.filter(|span| record.source(span.file).text()[span.bytes()] == name);
            found.extend(uses.map(|span| analysis.location(span)));
        }
        Target::Op(name) => {
            for file in record.files() {
                let names = record.tree(file).descendants().filter_map(|node| op_name_around(&node));
                let uses = names.filter(|node| spelling(node) == name);
                found.extend(uses.map(|node| analysis.location(Span::new(file, node.text_range()))));
            }
        }
        Target::Attribute(..) | Target::Include(_) => return None,
    }
    Some(sorted(found))
}

/// The items directly in `outer`.
#[allow(deprecated, reason = "the field `deprecated` cannot be left out")]
pub(super) fn outline(analysis: &Analysis, outer: &Node) -> Vec<DocumentSymbol> {
    let entry = |item: Node| {
        let (keyword, written) = (item.first_token()?, token(&item, K::Identifier));
        let (kind, unnamed) = match item.kind() {
            K::Pattern => (SymbolKind::CLASS, "Pattern".to_owned()),
            K::Declaration => (SymbolKind::FUNCTION, keyword.to_string()),
            K::For => (SymbolKind::NAMESPACE, format!("for {}", in_one_line(&item.first_child()?))),
            _ => return None,
        };
        let symbol = written.as_ref().and_then(|name| analysis.symbol(name));
        Some(DocumentSymbol {
            name: written.as_ref().map_or(unnamed, ToString::to_string),
            detail: symbol.map(|symbol| hover::heading(analysis, symbol)),
            kind,
            tags: None,
            deprecated: None,
            range: analysis.text.range(item.text_range()),
            selection_range: analysis.text.range(written.unwrap_or(keyword).text_range()),
            children: child(&item, K::Array).map(|_| outline(analysis, &item)),
        })
    };
    outer.children().filter_map(entry).collect()
}

pub(super) fn links(analysis: &Analysis) -> Vec<DocumentLink> {
    let own = analysis.record.inclusions.iter().filter(|inclusion| inclusion.span.file == FileId::FIRST);
    let link = |inclusion: &Inclusion| {
        let (range, target) = (analysis.text.range(inclusion.span.bytes()), Some(start_of(inclusion)?.uri));
        Some(DocumentLink { range, target, tooltip: None, data: None })
    };
    own.filter_map(link).collect()
}
