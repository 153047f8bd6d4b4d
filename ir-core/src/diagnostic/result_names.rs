//! Finds the names that a text gives to the results of an op. The IR keeps no such names, but messages want them.

/// Whether the op whose name stands at `offset` plainly has one result, with a number for a name.
#[inline]
fn is_numbered(text: &str, offset: usize) -> bool {
    let Some([rest @ .., b' ', b'=', b' ']) = text.as_bytes().get(..offset) else { return false };
    let digits = rest.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(&rest[..rest.len() - digits], [before @ .., b'%'] if !before.trim_ascii_end().ends_with(b","))
}

/// Like [`result_name`], but a number is no name. Generated patterns have only those, so they are told quickly.
#[inline]
pub fn chosen_name(text: &str, offset: usize, position: usize) -> Option<Box<str>> {
    if is_numbered(text, offset) {
        return None;
    }
    result_name(text, offset, position).filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()))
}

/// The name of a result of the op whose name stands at `offset`.
pub fn result_name(text: &str, offset: usize, mut position: usize) -> Option<Box<str>> {
    let before = text.get(..offset)?.trim_end().strip_suffix('=')?.as_bytes();
    let is_in_list = |byte: &u8| byte.is_ascii_alphanumeric() || b"%_$.-:, \t".contains(byte);
    let length = before.iter().rev().take(1000).take_while(|byte| is_in_list(byte)).count();
    let line = &text[before.len() - length..before.len()];
    // The op before, if it is on the same line, may end in names of its own.
    let mut names = line.rsplit(',').map(str::trim);
    let whole = names.clone().take_while(|name| name.starts_with('%') && !name.contains(' ')).count();
    let first = names.clone().nth(whole).and_then(|rest| rest.rsplit(' ').next()).filter(|name| name.starts_with('%'));
    if position == 0 && whole + usize::from(first.is_some()) == 1 && !line.contains(':') {
        let name = &first.or_else(|| names.next())?[1..];
        return Some(name.into());
    }
    let list: Vec<&str> = names.take(whole).chain(first).collect();
    for entry in list.into_iter().rev() {
        let (name, count) =
            entry[1..].split_once(':').map_or((&entry[1..], Some(1)), |(name, n)| (name, n.parse().ok()));
        if position < count? {
            return Some(if count? > 1 { format!("{name}#{position}").into() } else { name.into() });
        }
        position -= count?;
    }
    None
}
