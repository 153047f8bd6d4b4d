//! Makes random ops in generic form from a definition. Many are invalid: MLIR says which.

use std::collections::HashMap;
use std::fmt::Write;

use pdlvm_ir::{Attr, Context, GroupDefinition, OpDefinition, Type};

const ELEMENTS: [&str; 10] = ["f32", "i32", "f32", "i32", "i1", "i8", "i64", "f16", "index", "complex<f32>"];
const SHAPES: [&str; 5] = ["4x", "4x", "2x4x", "1x4x4x2x", "?x"];
const OTHER_TYPES: [&str; 12] = [
    "si32",
    "ui8",
    "f64",
    "memref<f32>",
    "tensor<*xf32>",
    "tensor<1xi8>",
    "vector<[4]xf32>",
    "(i32) -> i32",
    "!llvm.ptr",
    "!spirv.ptr<i32, StorageBuffer>",
    "!spirv.matrix<4 x vector<4xf32>>",
    "!tosa.shape<1>",
];
const ATTRIBUTES: [&str; 27] = [
    "unit",
    "true",
    "false",
    "0 : i64",
    "4 : i64",
    "0 : i32",
    "1 : i32",
    "2 : index",
    "1.5 : f32",
    "\"text\"",
    "@symbol",
    "f32",
    "[]",
    "[0]",
    "[1]",
    "[[0, 1]]",
    "[1.0 : f32, 2.0 : f32]",
    "array<i64>",
    "array<i64: 0>",
    "array<i64: 1>",
    "array<i64: 1, 1>",
    "array<i64: -9223372036854775808>",
    "array<i32: 0>",
    "dense<1> : vector<4xi32>",
    "dense<1.5> : tensor<4xf32>",
    "affine_map<(d0) -> (d0)>",
    "#ub.poison",
];

pub(super) struct Sampler {
    state: u64,
    context: Context,
    attributes: Vec<(String, Attr)>,
    types: HashMap<String, Type>,
}

/// The first and the last case of each enum in the text of a `.dialect` file, as attributes.
fn enum_values(definitions: &str) -> Vec<String> {
    let mut values = Vec::new();
    for paragraph in definitions.split("\n\n").filter(|paragraph| paragraph.starts_with("enum ")) {
        let lines = |keyword| paragraph.lines().filter_map(move |line| line.trim().strip_prefix(keyword));
        let stored: String = lines("stored ").collect();
        let cases: Vec<&str> = lines("cases ").flat_map(str::split_whitespace).collect();
        for case in [cases[0], cases[cases.len() - 1]].into_iter().filter(|_| stored.starts_with('#')) {
            values.push(stored.replace("...", case.split('=').next().unwrap()));
        }
    }
    values
}

impl Sampler {
    pub(super) fn new(mut context: Context, definitions: &str) -> Self {
        let texts = ATTRIBUTES.map(str::to_owned).into_iter().chain(enum_values(definitions));
        let attributes = texts.filter_map(|text| context.parse_attr(&text).ok().map(|value| (text, value))).collect();
        Self { state: 0x2545_F491_4F6C_DD1D, context, attributes, types: HashMap::new() }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 11) as usize % bound
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())].clone())
    }

    /// A shuffled few types that go together.
    fn family(&mut self) -> Vec<String> {
        let (element, shape) = (self.pick(&ELEMENTS).unwrap(), self.pick(&SHAPES).unwrap());
        let mut forms = vec!["_".to_owned()];
        forms.extend(["vector", "tensor", "memref"].map(|container| format!("{container}<{shape}_>")));
        forms.rotate_left(self.below(4));
        let elements = [element, self.pick(&ELEMENTS).unwrap(), "i1", "index"];
        let types = elements.iter().flat_map(|element| forms.iter().map(move |form| form.replace('_', element)));
        types.filter(|text| !(text.starts_with("vector") && (text.contains('?') || text.contains("complex")))).collect()
    }

    /// The types of each group's values.
    fn types<'a>(&mut self, groups: impl Iterator<Item = GroupDefinition<'a>>, family: &[String]) -> Vec<Vec<String>> {
        let mut all = Vec::new();
        for group in groups {
            let candidates = family.iter().map(String::as_str).chain(OTHER_TYPES);
            let fits = |text: &&str| {
                let ty =
                    *self.types.entry((*text).to_owned()).or_insert_with(|| self.context.parse_type(text).unwrap());
                group.admits(&self.context, ty)
            };
            let admitted: Vec<&str> = candidates.filter(fits).collect();
            // Mostly the first that fits, so that the op's types agree. Now and then one that may not fit at all.
            let ty = match self.below(24) {
                0 => self.pick(&OTHER_TYPES),
                1..=4 => self.pick(&admitted),
                5..=9 => self.pick(&admitted[..admitted.len().min(5)]),
                _ => admitted.first().copied(),
            };
            let (least, most) = group.bounds();
            all.push(vec![ty.unwrap_or("i32").to_owned(); least + self.below(most.unwrap_or(2) - least + 1)]);
        }
        all
    }

    /// The op between others, so that a form that reads too far shows.
    pub(super) fn sample(&mut self, name: &str, op: OpDefinition<'_>) -> String {
        let family = self.family();
        let (operands, results) = (self.types(op.operands(), &family), self.types(op.results(), &family));
        let mut properties = Vec::new();
        for attribute in op.attributes() {
            let sizes = |groups: &[Vec<String>]| {
                let sizes: Vec<String> = groups.iter().map(|group| group.len().to_string()).collect();
                Some(format!("array<i32: {}>", sizes.join(", ")))
            };
            let value = match attribute.name() {
                "operandSegmentSizes" => sizes(&operands),
                "resultSegmentSizes" => sizes(&results),
                _ if !attribute.is_required() && self.below(2) == 0 => None,
                _ => {
                    let admitted = self.attributes.iter().filter(|value| attribute.admits(&self.context, value.1));
                    let admitted: Vec<String> = admitted.map(|value| value.0.clone()).collect();
                    self.pick(&admitted)
                }
            };
            properties.extend(value.map(|value| format!("{} = {value}", attribute.name())));
        }
        let (operands, results) = (operands.concat(), results.concat());
        let mut text = String::new();
        for (number, ty) in operands.iter().enumerate() {
            writeln!(text, "%v{number} = \"t.value\"() : () -> ({ty})").unwrap();
        }
        let values: Vec<String> = (0..operands.len()).map(|number| format!("%v{number}")).collect();
        let properties =
            if properties.is_empty() { String::new() } else { format!(" <{{{}}}>", properties.join(", ")) };
        let extra = if self.below(4) == 0 { " {t.extra = 1}" } else { "" };
        let (values, operands, results) = (values.join(", "), operands.join(", "), results.join(", "));
        writeln!(text, "\"{name}\"({values}){properties}{extra} : ({operands}) -> ({results})").unwrap();
        text + if self.below(2) == 0 { "%next = \"t.value\"() : () -> i1\n" } else { "\"t.next\"() : () -> ()\n" }
    }
}
