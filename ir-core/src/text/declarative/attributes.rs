//! How a custom form spells an inherent attribute: without whatever its sort makes plain.

use crate::dialect::constraint::{Constraint, mnemonic};
use crate::dialect::definition::AttrDef;
use crate::dialect::enums::{Enum, Spelled, Storage};
use crate::dialect::sort::Sort;
use crate::dialect::table::OpInfo;
use crate::lex::parts::MARK;
use crate::lex::{Parsed, is_keyword};
use crate::text::Parser;
use crate::{Attr, AttrKind, Context, TypeKind};

/// Whether an attribute of `sort` comes next.
pub(super) fn at_attr(parser: &Parser<'_>, sort: &Sort) -> bool {
    match (sort, parser.peek()) {
        (Sort::SymbolName, next) => next == b'@',
        (Sort::Symbol | Sort::FlatSymbol, next) => matches!(next, b'@' | b'#'),
        (Sort::String, next) => matches!(next, b'"' | b'#'),
        (Sort::Array(_), next) => matches!(next, b'[' | b'#'),
        (Sort::Enum(cases), next) => match cases.storage {
            Storage::Dialect { angled: true, .. } if cases.spelled == Spelled::Plain => matches!(next, b'<' | b'#'),
            Storage::Dialect { .. } if next == b'#' => true,
            _ => next == b'"' || cases.case(parser.peek_keyword()).is_some(),
        },
        (Sort::Dialect { .. }, b'<') => true,
        _ => parser.at_attr(),
    }
}

#[inline]
pub(super) fn read_attr(parser: &mut Parser<'_>, def: &AttrDef) -> Parsed<Attr> {
    match (&def.sort, parser.peek()) {
        (Sort::Any | Sort::Typed, _) => parser.attr(),
        (Sort::Enum(cases), next) if next != b'#' => read_enum(parser, cases, &def.name),
        (Sort::SymbolName, _) => parser.symbol_name_attr(),
        (Sort::String, b'"') => parser.plain_string_attr(),
        (Sort::Integer(ty) | Sort::Float(ty), _) => {
            let ty = ty.build(parser.context_mut());
            parser.attr_of_type(ty)
        }
        (Sort::DenseArray(element), b'[') => read_dense_array(parser, element),
        (Sort::Dialect { dialect, mnemonic }, b'<') => {
            let start = parser.position();
            let text = format!("#{dialect}.{mnemonic}{}", parser.angle_body()?);
            parser.context_mut().parse_attr(&text).map_err(|error| parser.error_from(start, error.message()))
        }
        _ => parser.attr(),
    }
}

fn read_enum(parser: &mut Parser<'_>, cases: &Enum, name: &str) -> Parsed<Attr> {
    let is_angled = cases.spelled == Spelled::Plain && matches!(cases.storage, Storage::Dialect { angled: true, .. });
    // Flags in an integer are usually one word or one string, where a dialect's attribute lists them bare.
    let separator = cases.separator.as_deref().filter(|_| cases.spelled == Spelled::Bare || !cases.is_integer());
    if is_angled {
        parser.expect(b'<')?;
        if separator.is_some() && parser.eat(b'>') {
            return Ok(cases.attr(parser.context_mut(), 0));
        }
    }
    let mut value = 0;
    loop {
        let start = parser.position();
        let found = parser.keyword_or_string("").ok().and_then(|word| cases.read(&word));
        value |= found.ok_or_else(|| {
            parser.seek(start);
            parser.expected(&format!("`{name}` to be {}", cases.choices()))
        })?;
        if !separator.is_some_and(|separator| parser.eat_mark(separator.trim())) {
            break;
        }
    }
    if is_angled {
        parser.expect(b'>')?;
    }
    Ok(cases.attr(parser.context_mut(), value))
}

fn read_dense_array(parser: &mut Parser<'_>, element: &Constraint) -> Parsed<Attr> {
    let Some(element) = element.build(parser.context_mut()) else { return parser.attr() };
    let start = parser.position();
    let values = parser.list(b"[]", |parser| {
        let (start, item) = (parser.position(), parser.attr_of_type(Some(element))?);
        match parser.context().attr_kind(item) {
            AttrKind::Integer { ty, bits } | AttrKind::Float { ty, bits } if *ty == element => Ok(bits.clone()),
            _ => Err(parser.error_from(start, "expected a number of the array's type")),
        }
    })?;
    parser.check_array_element(start, element)?;
    Ok(parser.context_mut().intern_attr(AttrKind::DenseArray { element, values: values.into() }))
}

/// What the forms that are written by hand ask of a definition.
impl OpInfo {
    /// The enum of the attribute called `name`, or of its items.
    fn enum_of(&self, name: &str) -> Option<&Enum> {
        match &self.def.attrs[self.def.attr_position(name)?].sort {
            Sort::Enum(cases) => Some(cases),
            Sort::Array(item) if let Sort::Enum(cases) = &**item => Some(cases),
            _ => None,
        }
    }

    /// The value for `case` of the attribute called `name`, or of one of its items.
    pub(crate) fn case_attr(&self, context: &mut Context, name: &str, case: &str) -> Option<Attr> {
        let cases = self.enum_of(name)?;
        Some(cases.attr(context, cases.case(case)?))
    }

    /// The inverse of [`Self::case_attr`].
    pub(crate) fn case_name(&self, context: &Context, name: &str, value: Attr) -> Option<&str> {
        let cases = self.enum_of(name)?;
        cases.name_of(cases.value_of(context, value)?)
    }

    pub(crate) fn is_default(&self, name: &str, value: Attr) -> bool {
        self.defaults.iter().zip(&self.def.attrs).any(|(&default, attr)| default == Some(value) && *attr.name == *name)
    }
}

/// How an attribute is written in a custom form.
pub(super) enum Spelling<'c> {
    /// As anywhere else.
    Full,
    /// A number without its type.
    Untyped,
    SymbolName(&'c str),
    Text(std::borrow::Cow<'c, str>),
}

/// How to write `value`, which suits `sort`. `None` if a custom form cannot hold it.
#[inline]
pub(super) fn spelling<'c>(context: &'c Context, sort: &'c Sort, value: Attr, qualified: bool) -> Option<Spelling<'c>> {
    Some(match (sort, context.attr_kind(value)) {
        (Sort::String | Sort::SymbolName, AttrKind::String { ty, .. }) if *context.type_kind(*ty) != TypeKind::None => {
            return None;
        }
        (Sort::SymbolName, _) => Spelling::SymbolName(context.string_value(value).filter(|name| !name.is_empty())?),
        (Sort::Integer(ty) | Sort::Float(ty), _) if ty.is_buildable() => Spelling::Untyped,
        (Sort::Enum(cases), _) if cases.spelled != Spelled::Plain => {
            let names = cases.names(cases.value_of(context, value)?);
            let is_readable = !names.is_empty() && names.iter().all(|name| is_keyword(name));
            let text = is_readable.then(|| names.join(cases.separator.as_deref().unwrap_or("")))?;
            Spelling::Text(if cases.spelled == Spelled::Quoted { format!("\"{text}\"") } else { text }.into())
        }
        (Sort::Enum(cases), AttrKind::Integer { bits, .. }) => match cases.name_of(bits.to_u64()?) {
            Some(name) if is_keyword(name) => Spelling::Text(name.into()),
            _ => {
                let names = Some(cases.names(bits.to_u64()?)).filter(|names| !names.is_empty())?;
                Spelling::Text(format!("\"{}\"", names.join(cases.separator.as_deref().unwrap_or(""))).into())
            }
        },
        _ if qualified => Spelling::Full,
        (Sort::Enum(_) | Sort::Dialect { .. }, AttrKind::Opaque { data, ty, .. })
            if *context.type_kind(*ty) == TypeKind::None =>
        {
            match &data[mnemonic(data).len()..] {
                body if body.contains(MARK) => Spelling::Full,
                body if body.starts_with('<') && body.ends_with('>') => Spelling::Text(body.into()),
                body if matches!(sort, Sort::Enum(_)) && !body.trim().is_empty() => Spelling::Text(body.trim().into()),
                _ => Spelling::Full,
            }
        }
        (Sort::DenseArray(element), _) if element.is_buildable() => {
            let full = context.attr_text(value);
            let items = full.split_once(": ").map_or("", |(_, items)| items.trim_end_matches('>'));
            Spelling::Text(format!("[{items}]").into())
        }
        _ => Spelling::Full,
    })
}
