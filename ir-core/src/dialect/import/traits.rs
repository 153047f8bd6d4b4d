//! Reads an op's traits: its place in the IR, its effects and the rules among its types.

use hashbrown::HashSet;

use super::op::Operand;
use super::records::{Record, bare};
use super::types::between;
use crate::dialect::definition::Arity;

/// All of an op's traits and interfaces, with lists and base interfaces spread out.
pub(super) struct Traits<'a>(Vec<Record<'a>>);

const PLAIN: [(&str, &str); 13] = [
    ("IsTerminator", "terminator"),
    ("ConstantLike", "constant"),
    ("Elementwise", "elementwise"),
    ("AttrSizedOperandSegments", "operand-segments"),
    ("AttrSizedResultSegments", "result-segments"),
    ("IsIsolatedFromAbove", "isolated"),
    ("SymbolOpInterface::Trait", "symbol"),
    ("SymbolTable", "symbol-table"),
    ("SingleBlock", "single-block"),
    ("NoTerminator", "no-terminator"),
    ("NoRegionArguments", "no-region-arguments"),
    ("HasOnlyGraphRegion", "graph-regions"),
    // Its C++ says which regions are graphs, so all may be.
    ("RegionKindInterface::Trait", "graph-regions"),
];

impl<'a> Traits<'a> {
    pub(super) fn of(op: Record<'a>) -> Self {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<Record<'a>> = op.records("traits").collect();
        pending.reverse();
        while let Some(next) = pending.pop() {
            if seen.insert(next.name) {
                pending.extend(next.records("traits").chain(next.records("baseInterfaces")));
                all.push(next);
            }
        }
        Self(all)
    }

    /// Whether the op has MLIR's trait of this name. One of that name in a dialect's namespace is another.
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|own| {
            own.text("trait").is_some_and(|own| own.trim_start_matches("::mlir::OpTrait::") == name)
                && matches!(&*own.code("cppNamespace"), "" | "mlir" | "OpTrait")
        })
    }

    /// Whether a trait gives the op a C++ method of its own with this name.
    pub(super) fn declares(&self, method: &str) -> bool {
        self.0.iter().any(|own| {
            own.strings("alwaysOverriddenMethods").any(|name| name == method)
                || own.text("extraConcreteClassDeclaration").is_some_and(|code| code.contains(method))
        })
    }

    /// The words for the `traits` line.
    pub(super) fn words(&self) -> Vec<&'static str> {
        let mut words: Vec<_> = PLAIN.iter().filter(|entry| self.has(entry.0)).map(|entry| entry.1).collect();
        words.dedup();
        words
    }

    /// The C++ classes in a trait such as `HasParent<A, B>`.
    pub(super) fn classes(&self, template: &str) -> Option<Vec<String>> {
        self.0.iter().find_map(|own| {
            let code = own.code("trait");
            Some(between(code.strip_prefix(template)?, "<", ">::Impl")?.split(',').map(bare).collect())
        })
    }

    /// The words for the `effects` line, or `None` if C++ works the effects out. With no words, nothing is promised.
    pub(super) fn effects(&self, arguments: &[Operand<'a>]) -> Option<Vec<&'static str>> {
        let is_memory = |record: &Record<'_>| record.code("baseEffectName") == "MemoryEffects::Effect";
        let lists: Vec<_> = self.0.iter().filter(|own| own.is("SideEffectsTraitBase") && is_memory(own)).collect();
        let general = lists.iter().flat_map(|list| list.records("effects")).map(|effect| (effect, false));
        let particular = arguments.iter().flat_map(|argument| {
            argument.written.records("decorators").filter(is_memory).map(|effect| (effect, argument.is_result))
        });
        let word =
            |(effect, on_result): (Record<'_>, bool)| match effect.code("effect").trim_start_matches("MemoryEffects::")
            {
                "Read" => "read",
                "Write" => "write",
                "Free" => "free",
                "Allocate" if on_result => "allocate",
                _ => "unknown",
            };
        let mut words: Vec<_> = general.chain(particular).map(word).collect();
        words.sort_unstable();
        words.dedup();
        if words.is_empty() && lists.is_empty() && self.has("MemoryEffectOpInterface::Trait") {
            return None;
        }
        if self.has("HasRecursiveMemoryEffects") {
            words.push("nested");
        } else if words.is_empty() && !lists.is_empty() {
            words.push("none");
        }
        let is_always = self.has("AlwaysSpeculatableImplTrait");
        Some(match *words {
            ["none"] if is_always => vec!["pure"],
            ["nested"] if is_always || self.has("RecursivelySpeculatableImplTrait") => vec!["pure", "nested"],
            _ => words,
        })
    }

    /// Whether the op has a trait of this name in any namespace.
    pub(super) fn has_namesake(&self, name: &str) -> bool {
        self.0.iter().any(|own| own.text("trait").is_some_and(|own| own.rsplit("::").next() == Some(name)))
    }

    /// Whether MLIR infers the op's result types: if the op asks for that, or if the interface for it is defined and
    /// each result is a single value whose type is buildable or follows from traits.
    pub(super) fn infers_types(&self, op: Record<'_>, arguments: &[Operand<'a>]) -> bool {
        let results = || arguments.iter().filter(|argument| argument.is_result);
        if results().next().is_none() || self.has("InferTypeOpInterface::Trait") {
            return results().next().is_some();
        }
        if op.all.get("InferTypeOpInterface").is_none() || results().any(|result| result.arity != Some(Arity::One)) {
            return false;
        }
        let is_sure =
            |argument: &&Operand<'_>| !argument.is_result && argument.arity.is_none_or(|arity| arity == Arity::One);
        if self.has("SameOperandsAndResultType") {
            return arguments.iter().filter(is_sure).any(|operand| operand.arity.is_some());
        }
        let built = results().filter(|result| result.constraint.text("builderCall").is_some());
        let mut known: HashSet<&str> =
            arguments.iter().filter(is_sure).chain(built).map(|argument| &*argument.name).collect();
        loop {
            let before = known.len();
            for own in &self.0 {
                if own.is("AllTypesMatch") && own.strings("values").any(|name| known.contains(name)) {
                    known.extend(own.strings("values"));
                } else if own.is("TypesMatchWith") && own.text("lhs").is_some_and(|name| known.contains(name)) {
                    known.extend(own.text("rhs"));
                }
            }
            if known.len() == before {
                return results().all(|result| known.contains(&*result.name));
            }
        }
    }

    /// What follows `type` on each such line.
    pub(super) fn type_rules(&self, arguments: &[Operand<'a>]) -> Vec<String> {
        let values = || arguments.iter().filter(|argument| argument.arity.is_some());
        let named = |name: &str| arguments.iter().find(|argument| argument.name == name);
        let mut rules = Vec::new();
        if self.has("SameOperandsAndResultType") {
            rules.extend(alike(values().collect(), "~"));
        }
        if self.has("SameTypeOperands") {
            rules.extend(alike(values().filter(|value| !value.is_result).collect(), "="));
        }
        for own in &self.0 {
            if own.is("AllTypesMatch") {
                let members: Vec<_> = own.strings("values").filter_map(named).collect();
                match members.split_first() {
                    Some((first, rest)) if members.iter().all(|member| member.arity == Some(Arity::Variadic)) => {
                        rules.extend(rest.iter().map(|member| format!("{} = {}", member.name, first.name)));
                    }
                    _ => rules.extend(alike(members, "=")),
                }
            } else if let Some((source, function, target)) = derivation(*own)
                && let (Some(source), Some(target)) = (named(source), named(target))
            {
                let gives_list = matches!(function, "inputs" | "results" | "elements");
                let is_variadic = |argument: &Operand<'_>| argument.arity == Some(Arity::Variadic);
                rules.extend(match (function, target.arity) {
                    ("", Some(_)) => Some(format!("{} = {}", target.name, source.name)),
                    ("", None) => source.arity.map(|_| format!("{} = {}", source.name, target.name)),
                    (_, Some(_)) if !is_variadic(source) && (is_variadic(target) || !gives_list) => {
                        Some(format!("{} = {function}({})", target.name, source.name))
                    }
                    _ => None,
                });
            }
        }
        rules
    }
}

/// Rules that tie every one of `members` to the one whose type is surest to be there.
fn alike(members: Vec<&Operand<'_>>, sign: &str) -> Vec<String> {
    let Some(anchor) = members.iter().min_by_key(|member| member.arity.map(|arity| arity != Arity::One)) else {
        return Vec::new();
    };
    // Between two lists a rule would also ask for equal lengths.
    let is_tied = |member: &&&Operand<'_>| {
        member.name != anchor.name
            && member.arity.is_some()
            && (member.arity, anchor.arity) != (Some(Arity::Variadic), Some(Arity::Variadic))
    };
    members.iter().filter(is_tied).map(|member| format!("{} {sign} {}", member.name, anchor.name)).collect()
}

/// The source, the function and the target of a trait that derives one type from another by a known idiom.
fn derivation(own: Record<'_>) -> Option<(&str, &'static str, &str)> {
    if own.is("ShapedTypeMatchesElementCountAndTypes") {
        return Some((own.text("shaped")?, "elements", own.text("elements")?));
    }
    if !matches!(&*own.code("comparator"), "" | "std::equal_to<>()" | "equal") {
        return None;
    }
    // Whatever builtin class the type is cast to on the way makes no difference to us.
    let mut code = own.code("transformer");
    for class in ["", "Shaped", "Tensor", "RankedTensor", "MemRef", "BaseMemRef", "Vector", "Complex", "Function"] {
        code = code
            .replace(&format!("cast<{class}Type>($_self)"), "$_self")
            .replace(&format!("$_self.cast<{class}Type>()"), "$_self");
    }
    let function = match &*code {
        "$_self" => "",
        "$_self.getElementType()" | "getElementTypeOrSelf($_self)" => "element",
        "getI1SameShape($_self)"
        | "getUnaryOpResultType($_self)"
        | "$_self.clone(IntegerType::get($_self.getContext(),1))" => "booleans",
        "ComplexType::get($_self)" => "complex",
        "cast<PointerType>($_self).getPointeeType()"
        | "cast<spirv::SampledImageType>($_self).getImageType()"
        | "cast<ValueType>($_self).getValueType()" => "parameter",
        "memref::getTensorTypeFromMemRefType($_self)" => "tensor",
        "$_self.getInputs()" => "inputs",
        "$_self.getResults()" => "results",
        code if code.starts_with("SmallVector<Type")
            && code.ends_with(">($_self.getNumElements(),$_self.getElementType())") =>
        {
            "elements"
        }
        _ => return None,
    };
    Some((own.text("lhs")?, function, own.text("rhs")?))
}
