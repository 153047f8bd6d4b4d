//! Sorts an op's attributes into properties and discardable attributes, and fills in the defaults.

use std::sync::Arc;

use smallvec::SmallVec;

use super::definition::{OPERAND_SEGMENT_SIZES, RESULT_SEGMENT_SIZES};
use super::error::DefinitionError;
use super::table::OpInfo;
use crate::{Attr, Context, Dict, Name, OpName};

/// Where an entry of a new op's dictionary comes from.
#[derive(Clone, Copy, Debug)]
enum Source {
    /// This one of the values, which must suit the inherent attribute at `position`.
    Given {
        value: usize,
        position: usize,
    },
    Default(Attr),
}

type Sources = Box<[(Name, Source)]>;

/// How to turn values for a fixed list of attribute names into the dictionaries of a new op.
#[derive(Clone, Debug)]
pub struct OpTemplate {
    name: OpName,
    default_properties: Dict,
    /// The definition and the sorted entries, unless no value is for an inherent attribute.
    properties: Option<(Arc<OpInfo>, Sources)>,
    /// Sorted, each with the place of its value.
    discardable: Box<[(Name, usize)]>,
}

impl OpTemplate {
    /// The name of the ops that it makes.
    #[inline]
    pub fn name(&self) -> OpName {
        self.name
    }
}

type Entries = SmallVec<[(Name, Attr); 8]>;

impl OpInfo {
    /// Like [`Self::position`], but it also knows the older names of segment sizes, as MLIR does.
    pub(super) fn position_or_alias(&self, context: &Context, name: Name) -> Option<usize> {
        self.position(name).or_else(|| match context.name_text(name) {
            "operand_segment_sizes" => self.def.attr_position(OPERAND_SEGMENT_SIZES),
            "result_segment_sizes" => self.def.attr_position(RESULT_SEGMENT_SIZES),
            _ => None,
        })
    }
}

impl Context {
    /// Prepares to create ops called `name` with these distinct attribute names.
    #[doc(hidden)]
    pub fn op_template(&mut self, name: OpName, attr_names: &[Name]) -> OpTemplate {
        let info = self.op_info(name);
        let mut given = vec![None; info.map_or(0, |info| info.names.len())];
        let mut discardable = Vec::new();
        for (value, &attr_name) in attr_names.iter().enumerate() {
            match info.and_then(|info| info.position_or_alias(self, attr_name)) {
                Some(position) => given[position] = Some(Source::Given { value, position }),
                None => discardable.push((attr_name, value)),
            }
        }
        discardable.sort_by_key(|&(name, value)| (self.name_text(name), std::cmp::Reverse(value)));
        discardable.dedup_by_key(|entry| entry.0);
        let properties = info.filter(|_| given.iter().any(Option::is_some)).map(|info| {
            let sources =
                given.iter().zip(&info.defaults).map(|(given, default)| given.or(default.map(Source::Default)));
            (info.clone(), info.names.iter().zip(sources).filter_map(|(&name, source)| Some((name, source?))).collect())
        });
        let default_properties = info.map_or(Dict::EMPTY, |info| info.default_properties);
        OpTemplate { name, default_properties, properties, discardable: discardable.into() }
    }

    /// The properties and the discardable attributes of a new op, given a value for each of the template's names.
    /// Inherent attributes become properties, and defaults are filled in.
    ///
    /// # Errors
    /// If an inherent attribute is of the wrong sort.
    ///
    /// # Panics
    /// If there are fewer values than names.
    #[doc(hidden)]
    #[inline(always)]
    pub fn fill_template(&mut self, template: &OpTemplate, values: &[Attr]) -> Result<(Dict, Dict), DefinitionError> {
        match template.properties.is_none() && template.discardable.is_empty() {
            true => Ok((template.default_properties, Dict::EMPTY)),
            false => self.fill_with_values(template, values),
        }
    }

    #[inline(never)]
    fn fill_with_values(&mut self, template: &OpTemplate, values: &[Attr]) -> Result<(Dict, Dict), DefinitionError> {
        let properties = match &template.properties {
            None => template.default_properties,
            Some((info, sources)) => self
                .fill_properties(info, sources, values)
                .map_err(|fault| DefinitionError::new(self.op_name_text(template.name), &fault))?,
        };
        if template.discardable.is_empty() {
            return Ok((properties, Dict::EMPTY));
        }
        if let [(name, value)] = *template.discardable {
            return Ok((properties, self.dicts.intern_sorted(&[(name, values[value])])));
        }
        let entries: Entries = template.discardable.iter().map(|&(name, value)| (name, values[value])).collect();
        Ok((properties, self.dicts.intern_sorted(&entries)))
    }

    #[inline]
    fn fill_properties(&mut self, info: &OpInfo, sources: &[(Name, Source)], values: &[Attr]) -> Result<Dict, String> {
        let entry = |&(name, source): &(Name, Source)| match source {
            Source::Default(attr) => Ok((name, attr)),
            Source::Given { value, position } => {
                info.check_attr(self, position, values[value]).map(|()| (name, values[value]))
            }
        };
        if let [only] = sources {
            let entry = entry(only)?;
            return Ok(self.dicts.intern_sorted(&[entry]));
        }
        let entries = sources.iter().map(entry).collect::<Result<Entries, _>>()?;
        Ok(self.dicts.intern_sorted(&entries))
    }

    /// The dictionaries of a parsed op: inherent attributes move to the properties, unless those have them already, and
    /// defaults are filled in. Properties that the definition lacks are kept, since it may be older than the IR.
    #[inline]
    pub(crate) fn settle_attrs(&mut self, name: OpName, properties: Dict, attributes: Dict) -> (Dict, Dict) {
        let Some(info) = self.op_info(name) else { return (properties, attributes) };
        if attributes == Dict::EMPTY {
            if properties == Dict::EMPTY || properties == info.default_properties {
                return (info.default_properties, attributes);
            }
            let defaults = self.dict_entries(info.default_properties);
            let is_whole = || {
                self.dict_entries(properties).iter().all(|given| info.position(given.0).is_some())
                    && defaults.iter().all(|default| self.dict_get(properties, default.0).is_some())
            };
            if defaults.is_empty() || is_whole() {
                return (properties, attributes);
            }
        }
        self.merge_attrs(name, properties, attributes)
    }

    fn merge_attrs(&mut self, name: OpName, properties: Dict, attributes: Dict) -> (Dict, Dict) {
        let Some(info) = self.op_info(name) else { return (properties, attributes) };
        // Of two entries with one name the later counts, so the weakest come first.
        let mut inherent = Entries::from_slice(self.dict_entries(info.default_properties));
        let mut discardable = Entries::new();
        for &(name, value) in self.dict_entries(attributes) {
            match info.position_or_alias(self, name) {
                Some(position) => inherent.push((info.names[position], value)),
                None => discardable.push((name, value)),
            }
        }
        for &(name, value) in self.dict_entries(properties) {
            inherent.push((info.position_or_alias(self, name).map_or(name, |position| info.names[position]), value));
        }
        (self.dict(inherent), self.dicts.intern_sorted(&discardable))
    }
}
