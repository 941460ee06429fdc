//! What is written at a line of a file.

use std::path::Path;

use mocklord_terraform::hcl::{Attribute, Block, Expression};

use super::{Address, Configuration, Source, name_of};

const CONDITIONS: &[&str] = &["assert", "postcondition", "precondition", "validation"];

/// The innermost attribute at a line, and the blocks around it, in one call of their module.
pub struct Site<'a> {
    pub module: &'a str,
    pub source: &'a Source,
    pub line: usize,
    /// The outermost comes first, and there is at least one.
    pub blocks: Vec<&'a Block>,
    pub attribute: Option<&'a Attribute>,
}

impl Configuration {
    /// One for each call of the module that has this file.
    pub fn sites(&self, file: &str, line: usize) -> Vec<Site<'_>> {
        let sources = self.modules.iter().flat_map(|(key, module)| module.sources.iter().map(move |it| (key, it)));
        let sources = sources.filter(|(_, source)| source.name == Path::new(file));
        sources.filter_map(|(module, source)| Site::at(module, source, line)).collect()
    }
}

impl<'a> Site<'a> {
    fn at(module: &'a str, source: &'a Source, line: usize) -> Option<Self> {
        let mut blocks = Vec::new();
        let mut body = &source.file.body;
        while let Some(block) = body.blocks.iter().find(|block| source.file.covers_line(&block.own_span, line)) {
            blocks.push(block);
            body = &block.body;
        }
        let attribute = body.attributes.iter().find(|attribute| source.file.covers_line(&attribute.span, line));
        (!blocks.is_empty()).then_some(Self { module, source, line, blocks, attribute })
    }

    /// Of the top-level block, or of the local value.
    pub fn block(&self) -> Address {
        let block = Address::new(self.module, name_of(self.blocks[0]));
        match self.attribute {
            Some(local) if self.blocks[0].kind == "locals" => block.argument(&local.name),
            _ => block,
        }
    }

    /// Of the top-level block's argument that holds the line.
    pub fn argument(&self) -> Address {
        let block = Address::new(self.module, name_of(self.blocks[0]));
        let nested = self.blocks.get(1).map(|inner| if inner.kind == "dynamic" { inner.label(0) } else { &inner.kind });
        nested.or(self.attribute.map(|attribute| &*attribute.name)).map_or(block.clone(), |name| block.argument(name))
    }

    /// The block with a `condition` that holds the line.
    pub fn condition(&self) -> Option<&'a Block> {
        self.blocks.iter().copied().find(|block| CONDITIONS.contains(&&*block.kind))
    }

    /// Those that an error at the line may be about.
    pub fn expressions(&self) -> Vec<&'a Expression> {
        let attributes = match (self.condition(), self.attribute) {
            (Some(condition), _) => condition.body.all_attributes().collect(),
            (None, Some(attribute)) => vec![attribute],
            (None, None) => self.blocks[self.blocks.len() - 1].body.all_attributes().collect(),
        };
        attributes.into_iter().map(|attribute| &attribute.value).collect()
    }
}
