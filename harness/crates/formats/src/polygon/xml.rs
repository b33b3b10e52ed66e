//! Finds things in `problem.xml`.

use anyhow::{Context, Result};
use roxmltree::Node;

/// The elements at `path`, such as `tests/test`, below `node`.
pub fn children<'a>(
    node: Node<'a, 'a>,
    path: &str,
) -> impl Iterator<Item = Node<'a, 'a>> + use<'a> {
    let step = |nodes: Vec<Node<'a, 'a>>, name: &str| {
        nodes.iter().flat_map(Node::children).filter(|node| node.has_tag_name(name)).collect()
    };
    path.split('/').fold(vec![node], step).into_iter()
}

pub fn child<'a>(node: Node<'a, 'a>, path: &str) -> Result<Node<'a, 'a>> {
    children(node, path)
        .next()
        .with_context(|| format!("<{}> has no <{path}>", node.tag_name().name()))
}

/// An attribute, which may be absent and is then 0, or else the element's text.
pub fn number(node: Node, attribute: Option<&str>) -> Result<f64> {
    let text =
        attribute.map_or(node.text(), |key| node.attribute(key).or(Some("0"))).unwrap_or_default();
    text.trim().parse().ok().filter(|number| (0.0..1e15).contains(number)).with_context(|| {
        let line = node.document().text_pos_at(node.range().start).row;
        format!("line {line}: {text:?} in <{}> is not a number", node.tag_name().name())
    })
}
