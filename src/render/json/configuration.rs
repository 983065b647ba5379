//! `configuration`: the blocks as they are written, before anything is evaluated.

use std::collections::BTreeMap;

use super::expressions;
use super::writer::Writer;
use crate::addr::ProviderSource;
use crate::config::{ModuleCall, Repetition};
use crate::plan::{Declaration, Plan};
use crate::syntax::Body;

pub fn write(plan: &Plan, out: &mut Writer) {
    if plan.graph.config.nodes.is_empty() {
        return out.key("root_module").object(&mut |_| {});
    }
    let mut paths: Vec<String> = Vec::with_capacity(plan.graph.config.nodes.len());
    for node in &plan.graph.config.nodes {
        paths.push(node.parent.map_or_else(String::new, |(parent, call)| {
            let (above, name) = (&paths[parent], &plan.graph.config.nodes[parent].module.calls[call].name);
            format!("{above}{}module.{name}", if above.is_empty() { "" } else { "." })
        }));
    }
    let tree = Tree { plan, paths };
    out.object_unless_empty("provider_config", &mut |out| tree.providers(out));
    out.key("root_module").object(&mut |out| tree.module(0, out));
}

struct Tree<'a> {
    plan: &'a Plan,
    /// The address of each of `Config::nodes`.
    paths: Vec<String>,
}

/// A provider configuration, written or implied.
struct Provider<'a> {
    node: usize,
    name: &'a str,
    alias: Option<&'a str>,
    source: &'a ProviderSource,
    body: Option<&'a Body>,
}

impl<'a> Tree<'a> {
    fn key(&self, provider: &Provider) -> String {
        let (module, alias) = (&self.paths[provider.node], provider.alias.unwrap_or_default());
        let [colon, dot] =
            [(module.as_str(), ":"), (alias, ".")].map(|(part, sign)| if part.is_empty() { "" } else { sign });
        [module, colon, provider.name, dot, alias].concat()
    }

    /// The configuration that a resource ends up with, under the name that it has in the module that holds it.
    fn provider_of(&self, declaration: &'a Declaration) -> Provider<'a> {
        let (address, nodes) = (&declaration.provider, &self.plan.graph.config.nodes);
        let mut upward = std::iter::successors(Some(declaration.module), |&node| Some(nodes[node].parent?.0));
        let node = upward.find(|&node| self.paths[node] == address.module.as_str()).unwrap_or(0);
        let required = nodes[node].module.required_providers.iter().find(|each| each.source == address.source);
        let name = required.map_or(&address.source.name, |required| &required.local_name);
        Provider { node, name, alias: address.alias.as_deref(), source: &address.source, body: None }
    }

    fn providers(&self, out: &mut Writer) {
        let nodes = &self.plan.graph.config.nodes;
        let used = self.plan.graph.resources.iter().map(|each| self.provider_of(&each.declaration));
        let required = nodes[0].module.required_providers.iter();
        let required = required.map(|each| Provider {
            node: 0,
            name: &each.local_name,
            alias: None,
            source: &each.source,
            body: None,
        });
        let written = nodes.iter().enumerate().flat_map(|(node, place)| {
            place.module.providers.iter().map(move |block| {
                let (name, alias) = (&*block.name.local_name, block.name.alias.as_deref());
                Provider { node, name, alias, source: &block.source, body: Some(&block.body) }
            })
        });
        let mut by_key = BTreeMap::new();
        for provider in used.chain(required).chain(written) {
            by_key.insert(self.key(&provider), provider);
        }
        for (key, provider) in by_key {
            let required = &nodes[provider.node].module.required_providers;
            let required = required.iter().find(|each| *each.local_name == *provider.name);
            out.name(&key).object(&mut |out| {
                out.string("name", provider.name);
                out.string("full_name", &provider.source.qualified(self.plan.release));
                out.optional("alias", provider.alias);
                out.optional("version_constraint", required.and_then(|each| each.version_constraint.as_deref()));
                out.optional("module_address", (provider.node > 0).then(|| self.paths[provider.node].as_str()));
                out.object_unless_empty("expressions", &mut |out| {
                    provider.body.iter().for_each(|body| expressions::body(body, None, self.plan.release, out));
                });
            });
        }
    }

    fn module(&self, index: usize, out: &mut Writer) {
        let (node, release) = (&self.plan.graph.config.nodes[index], self.plan.release);
        out.object_unless_empty("outputs", &mut |out| {
            for output in &node.module.outputs {
                out.name(&output.name).object(&mut |out| {
                    out.flag("sensitive", output.sensitive);
                    out.key("expression").object(&mut |out| expressions::describe(&output.value.value, release, out));
                    expressions::depends_on(&output.depends_on, out);
                    out.optional("description", output.description.as_deref());
                });
            }
        });
        let all = &self.plan.graph.resources;
        let own = all[all.partition_point(|each| each.declaration.module < index)..]
            .iter()
            .map(|each| &*each.declaration)
            .take_while(|each| each.module == index);
        let mut own: Vec<_> = own.collect();
        own.sort_by(|a, b| {
            let (a, b) = (&a.block.name, &b.block.name);
            b.mode.cmp(&a.mode).then_with(|| a.cmp(b))
        });
        out.list_unless_empty("resources", &mut |out| {
            own.iter().for_each(|declaration| out.object(&mut |out| self.resource(declaration, out)));
        });
        out.object_unless_empty("module_calls", &mut |out| {
            for (call, child) in node.module.calls.iter().zip(&node.children) {
                out.name(&call.name).object(&mut |out| self.call(call, *child, out));
            }
        });
        out.object_unless_empty("variables", &mut |out| {
            for variable in &node.module.variables {
                out.name(&variable.name).object(&mut |out| {
                    variable.default.iter().for_each(|default| out.value("default", default));
                    out.optional("description", variable.description.as_deref());
                    out.flag("sensitive", variable.sensitive);
                });
            }
        });
    }

    fn resource(&self, declaration: &'a Declaration, out: &mut Writer) {
        let (block, schema) = (&declaration.block, declaration.schema.as_deref());
        out.string("address", &block.name.to_string());
        out.string("mode", block.name.mode.as_str());
        out.string("type", &block.name.type_name);
        out.string("name", &block.name.name);
        out.string("provider_config_key", &self.key(&self.provider_of(declaration)));
        out.object_unless_empty("expressions", &mut |out| {
            expressions::body(&block.body, schema.map(|schema| &*schema.block), self.plan.release, out);
        });
        out.number("schema_version", schema.map_or(0, |schema| schema.schema_version));
        self.repetition(&block.repetition, out);
        expressions::depends_on(&block.depends_on, out);
    }

    fn call(&self, call: &ModuleCall, child: Option<usize>, out: &mut Writer) {
        out.string("source", &call.source);
        out.object_unless_empty("expressions", &mut |out| {
            for argument in &call.arguments {
                out.name(&argument.name.text)
                    .object(&mut |out| expressions::describe(&argument.value, self.plan.release, out));
            }
        });
        self.repetition(&call.repetition, out);
        out.key("module").object(&mut |out| child.iter().for_each(|&child| self.module(child, out)));
        out.optional("version_constraint", call.version.as_deref());
        expressions::depends_on(&call.depends_on, out);
    }

    fn repetition(&self, repetition: &Repetition, out: &mut Writer) {
        let (key, expr) = match repetition {
            Repetition::Count(expr) => ("count_expression", expr),
            Repetition::ForEach(expr) => ("for_each_expression", expr),
            Repetition::Single | Repetition::Enabled(_) => return,
        };
        out.object_unless_empty(key, &mut |out| expressions::describe(expr, self.plan.release, out));
    }
}
