//! Reads the lines of one op into a definition that is consistent in itself.

use std::ops::Range;

use super::terms::{self, Names};
use crate::Context;
use crate::dialect::definition::{
    Arity, AttrDef, Blocks, Facts, Group, Groups, OPERAND_SEGMENT_SIZES, OpDef, RESULT_SEGMENT_SIZES, Write,
};
use crate::dialect::error::DialectError;
use crate::dialect::format;
use crate::dialect::line::Line;
use crate::dialect::relation::{Relation, Slot, TypeRule};
use crate::dialect::sort::Sort;
use crate::dialect::traits::OpTraits;
use crate::dialect::type_rules;

/// Bounds the number of groups, attributes and rules, some work on which is quadratic.
const MAX_LINES: usize = 256;

const TRAITS: [(&str, OpTraits, Facts); 15] = [
    ("terminator", OpTraits::TERMINATOR, Facts::empty()),
    ("constant", OpTraits::CONSTANT_LIKE, Facts::empty()),
    ("infers-types", OpTraits::INFERS_TYPES, Facts::empty()),
    ("computes-types", OpTraits::empty(), Facts::COMPUTES_TYPES),
    ("implied-body", OpTraits::empty(), Facts::IMPLIED_BODY),
    ("elementwise", OpTraits::empty(), Facts::ELEMENTWISE),
    ("operand-segments", OpTraits::empty(), Facts::OPERAND_SEGMENTS),
    ("result-segments", OpTraits::empty(), Facts::RESULT_SEGMENTS),
    ("isolated", OpTraits::empty(), Facts::ISOLATED),
    ("symbol", OpTraits::empty(), Facts::SYMBOL),
    ("symbol-table", OpTraits::empty(), Facts::SYMBOL_TABLE),
    ("single-block", OpTraits::empty(), Facts::SINGLE_BLOCK),
    ("no-terminator", OpTraits::empty(), Facts::NO_TERMINATOR),
    ("no-region-arguments", OpTraits::empty(), Facts::NO_REGION_ARGUMENTS),
    ("graph-regions", OpTraits::empty(), Facts::GRAPH_REGIONS),
];

const KEYWORDS: &str = "`operand`, `result`, `attribute`, `region`, `successor`, `type`, `traits`, `effects`, `parent`, \
                        `ends-with`, `default-dialect` or `format`";

/// Reads the body of the op whose name is at `name`. Its defaults and its format are checked only if there is a
/// `scratch` context to try them in.
pub(super) fn read<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    name: Range<usize>,
    declared: &Names,
    mut scratch: Option<&mut Context>,
) -> Result<OpDef, DialectError> {
    let mut def = OpDef { traits: OpTraits::DEFINED, ..OpDef::default() };
    // Rules, effects and formats may name what is declared below them.
    let (mut rules, mut format) = (Vec::new(), Vec::new());
    let mut effects = None;
    for (count, mut line) in lines.enumerate() {
        if count == MAX_LINES {
            return Err(line.error(format!("an op has at most {MAX_LINES} lines")));
        }
        match line.word(KEYWORDS)? {
            keyword @ ("operand" | "result") => {
                let name = new_name(&def, &mut line)?;
                line.expect(":")?;
                let group = Group { name, arity: arity(&mut line), demand: terms::constraint(&mut line, declared)? };
                if keyword == "operand" { &mut def.operands } else { &mut def.results }.push(group);
            }
            "attribute" => def.attrs.push(attribute(&def, &mut line, declared, scratch.as_deref_mut())?),
            "region" => {
                let (name, arity) = structural_group(&def, &def.regions, &mut line)?;
                let bounds = [("one-block", Blocks::One), ("some-blocks", Blocks::Some)];
                let demand = bounds.iter().find(|bound| line.eat_word(bound.0)).map_or(Blocks::Any, |bound| bound.1);
                def.regions.push(Group { name, arity, demand });
            }
            "successor" => {
                let (name, arity) = structural_group(&def, &def.successors, &mut line)?;
                def.successors.push(Group { name, arity, demand: () });
            }
            "traits" => traits(&mut def, &mut line)?,
            "effects" if effects.is_some() => {
                return Err(line.error_at_last("an op has one `effects` line"));
            }
            "effects" => {
                effects = Some(line);
                continue;
            }
            "parent" => {
                while !line.at_end() && def.parents.len() < MAX_LINES {
                    def.parents.push(line.op_name()?.into());
                }
            }
            "ends-with" => {
                def.ends_with = Some(line.op_name()?.into());
                def.facts |= Facts::SINGLE_BLOCK;
            }
            "default-dialect" => def.default_dialect = Some(line.word("a dialect's name")?.into()),
            keyword @ ("type" | "format") => {
                if keyword == "type" { &mut rules } else { &mut format }.push(line);
                continue;
            }
            _ => return Err(line.error_at_last(format!("expected {KEYWORDS}"))),
        }
        line.finish()?;
    }
    add_segment_sizes(&mut def);
    if let Some(mut line) = effects {
        read_effects(&mut def, &mut line)?;
    }
    for mut line in rules {
        let rule = type_rule(&mut def, &mut line)?;
        def.rules.push(rule);
    }
    conclude(&mut def).map_err(|message| DialectError::new(name, message))?;
    def.format_text = format.iter().flat_map(|line| [line.rest(), "\n"]).collect();
    if scratch.is_some() {
        format::compile(&def, format)?;
    }
    Ok(def)
}

fn new_name(def: &OpDef, line: &mut Line<'_>) -> Result<Box<str>, DialectError> {
    let name = line.word("a name")?;
    if name == OPERAND_SEGMENT_SIZES || name == RESULT_SEGMENT_SIZES {
        return Err(line.error_at_last("segment sizes come with the traits `operand-segments` and `result-segments`"));
    }
    let taken = def.value_slot(name).is_some()
        || def.attr_position(name).or(def.regions.position(name)).or(def.successors.position(name)).is_some();
    if taken {
        Err(line.error_at_last(format!("the op already has something called `{name}`")))
    } else {
        Ok(name.into())
    }
}

fn arity(line: &mut Line<'_>) -> Arity {
    let words = [("optional", Arity::Optional), ("variadic", Arity::Variadic)];
    words.iter().find(|word| line.eat_word(word.0)).map_or(Arity::One, |word| word.1)
}

/// The name and arity of a group of regions or successors that follows `earlier`.
fn structural_group<D>(
    def: &OpDef,
    earlier: &Groups<D>,
    line: &mut Line<'_>,
) -> Result<(Box<str>, Arity), DialectError> {
    if earlier.singles < earlier.len() {
        return Err(line.error_at_last("only the last region or successor can be variadic"));
    }
    let name = new_name(def, line)?;
    Ok((name, if line.eat(":") && line.eat_word("variadic") { Arity::Variadic } else { Arity::One }))
}

fn attribute(
    def: &OpDef,
    line: &mut Line<'_>,
    declared: &Names,
    scratch: Option<&mut Context>,
) -> Result<AttrDef, DialectError> {
    let name = new_name(def, line)?;
    line.expect(":")?;
    let optional = line.eat_word("optional");
    let sort = terms::sort(line, declared, 0)?;
    if !line.eat("=") {
        return Ok(AttrDef { name, sort, optional, default: None });
    }
    if optional {
        return Err(line.error_at_last("an attribute with a default is always present, so it cannot be `optional`"));
    }
    let default = line.advance(line.rest().len());
    let attr = AttrDef { name, sort, optional, default: Some(default.into()) };
    if let Some(context) = scratch {
        let value =
            context.parse_attr(default).map_err(|error| line.error_at_last(format!("in this default: {error}")))?;
        if !attr.admits_as_default(context, value) {
            return Err(line.error_at_last(format!("the default must be {}", attr.sort.in_words())));
        }
    }
    Ok(attr)
}

fn traits(def: &mut OpDef, line: &mut Line<'_>) -> Result<(), DialectError> {
    while !line.at_end() {
        let word = line.word("a trait")?;
        let Some(&(_, traits, facts)) = TRAITS.iter().find(|entry| entry.0 == word) else {
            let known = TRAITS.map(|entry| entry.0).join(", ");
            return Err(line.error_at_last(format!("`{word}` is not a trait; those are {known}")));
        };
        def.traits |= traits;
        def.facts |= facts;
    }
    Ok(())
}

fn read_effects(def: &mut OpDef, line: &mut Line<'_>) -> Result<(), DialectError> {
    const EFFECTS: &str = "`none`, `pure`, `read`, `allocate`, `write`, `free`, `nested` or `unknown`";
    let mut facts = Facts::HARMLESS | Facts::STATES_EFFECTS;
    let mut touches_memory = false;
    loop {
        let word = line.word(EFFECTS)?;
        touches_memory |= !matches!(word, "pure" | "none" | "nested");
        match word {
            "pure" => facts |= Facts::PURE,
            "none" | "read" | "allocate" => {}
            "write" if def.writes.len() < MAX_LINES && line.eat("(") => def.writes.push(conditional_write(def, line)?),
            "write" | "free" | "unknown" => facts -= Facts::HARMLESS,
            "nested" => facts |= Facts::NESTED_EFFECTS,
            _ => return Err(line.error_at_last(format!("expected {EFFECTS}"))),
        }
        if touches_memory && facts.contains(Facts::PURE) {
            return Err(line.error_at_last("`pure` goes with no other effect than `nested`"));
        } else if line.at_end() {
            break;
        }
    }
    facts.set(Facts::NO_MEMORY, !touches_memory);
    if facts.contains(Facts::HARMLESS) && !def.writes.is_empty() {
        facts = (facts - Facts::HARMLESS) | Facts::SOMETIMES_WRITES;
    }
    def.facts |= facts;
    Ok(())
}

/// What follows `write(`.
fn conditional_write(def: &OpDef, line: &mut Line<'_>) -> Result<Write, DialectError> {
    let name = line.word("an operand or an attribute")?;
    let write = match (def.operands.position(name), def.attr_position(name)) {
        (Some(group), _) => Write::Operands(group),
        (_, Some(position)) => Write::Attr { position, harmless: if line.eat(">") { line.number()? } else { 0 } },
        _ => return Err(line.error_at_last(format!("the op has no operand or attribute `{name}`"))),
    };
    line.expect(")").map(|()| write)
}

/// Adds the attributes that hold segment sizes, and sorts all attributes. As in MLIR, the sizes start as zeros.
fn add_segment_sizes(def: &mut OpDef) {
    for (fact, name, count) in [
        (Facts::OPERAND_SEGMENTS, OPERAND_SEGMENT_SIZES, def.operands.len()),
        (Facts::RESULT_SEGMENTS, RESULT_SEGMENT_SIZES, def.results.len()),
    ] {
        if def.facts.contains(fact) {
            let zeros = format!("array<i32{}{}>", if count == 0 { "" } else { ": " }, vec!["0"; count].join(", "));
            def.attrs.push(AttrDef {
                name: name.into(),
                sort: Sort::Segments(count),
                optional: false,
                default: Some(zeros.into()),
            });
        }
    }
    def.attrs.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    def.operands.sizes = def.attr_position(OPERAND_SEGMENT_SIZES);
    def.results.sizes = def.attr_position(RESULT_SEGMENT_SIZES);
}

fn type_rule(def: &mut OpDef, line: &mut Line<'_>) -> Result<TypeRule, DialectError> {
    let name = line.word("an operand or a result")?;
    let target =
        def.value_slot(name).ok_or_else(|| line.error_at_last(format!("the op has no operand or result `{name}`")))?;
    let mut relation = if line.eat("~") { Relation::Similar } else { line.expect("=").map(|()| Relation::Same)? };
    let word = line.word("an operand, a result or an attribute")?;
    let source = if relation == Relation::Same && line.rest().starts_with('(') {
        let Some(function) = Relation::FUNCTIONS.iter().find(|entry| entry.1 == word) else {
            let known = Relation::FUNCTIONS.map(|entry| entry.1).join(", ");
            return Err(line.error_at_last(format!("`{word}` is not a function of types; those are {known}")));
        };
        relation = function.0;
        if relation.gives_list() && def.arity(target) != Arity::Variadic {
            return Err(line.error_at_last(format!("`{word}` gives a list, so `{name}` must be variadic")));
        }
        line.expect("(")?;
        let source = source_slot(def, line.word("an operand, a result or an attribute")?, line)?;
        if def.arity(source) == Arity::Variadic {
            return Err(line.error_at_last(format!("`{word}` takes one type, but this is variadic")));
        }
        line.expect(")")?;
        source
    } else {
        source_slot(def, word, line)?
    };
    line.finish()?;
    Ok(TypeRule { target, relation, source })
}

fn source_slot(def: &mut OpDef, name: &str, line: &Line<'_>) -> Result<Slot, DialectError> {
    if let Some(slot) = def.value_slot(name) {
        return Ok(slot);
    }
    let missing = || line.error_at_last(format!("the op has no operand, result or attribute `{name}`"));
    def.typed_attrs.push(def.attr_position(name).ok_or_else(missing)?);
    Ok(Slot(def.slot_count() - 1))
}

/// Works out what follows from the lines as a whole.
fn conclude(def: &mut OpDef) -> Result<(), String> {
    if def.results.singles > 0 {
        def.traits |= OpTraits::NEEDS_RESULTS;
    }
    let stays = def.traits.contains(OpTraits::TERMINATOR) || def.facts.contains(Facts::SYMBOL);
    if def.facts.intersects(Facts::HARMLESS | Facts::SOMETIMES_WRITES) && !stays {
        let depends = def.facts.intersects(Facts::NESTED_EFFECTS | Facts::SOMETIMES_WRITES);
        def.facts |= if depends { Facts::MAYBE_REMOVABLE } else { Facts::REMOVABLE };
    }
    if def.traits.contains(OpTraits::INFERS_TYPES) && !def.facts.contains(Facts::COMPUTES_TYPES) {
        let mut known = vec![true; def.slot_count()];
        def.result_slots().for_each(|slot| known[slot.0] = false);
        def.inference = type_rules::plan(def, known)
            .map_err(|slot| format!("the op has `infers-types`, but no `type` line gives {}", def.describe(slot)))?;
    }
    Ok(())
}
