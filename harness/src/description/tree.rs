//! An input that has been read, as values in rows.

use super::model::{FieldId, LoopId};

/// One node for each item but literals and ends of lines.
pub type Row = Vec<Node>;

#[derive(Clone, Debug)]
pub enum Node {
    Integer(FieldId, i128),
    /// A word, a text or a decimal, as it was written.
    Written(FieldId, Vec<u8>),
    Rows(LoopId, Vec<Row>),
    /// Which form of a `one of`.
    Form(usize, Row),
}

impl Node {
    /// The rows inside it.
    pub fn rows(&self) -> &[Row] {
        match self {
            Node::Rows(_, rows) => rows,
            Node::Form(_, row) => std::slice::from_ref(row),
            Node::Integer(..) | Node::Written(..) => &[],
        }
    }

    pub fn rows_mut(&mut self) -> &mut [Row] {
        match self {
            Node::Rows(_, rows) => rows,
            Node::Form(_, row) => std::slice::from_mut(row),
            Node::Integer(..) | Node::Written(..) => &mut [],
        }
    }
}

/// Visits each integer and each written value among the nodes, at any depth, in order.
pub fn each_value(nodes: &[Node], visit: &mut impl FnMut(FieldId, &Node)) {
    for node in nodes {
        match node {
            Node::Integer(id, _) | Node::Written(id, _) => visit(*id, node),
            _ => node.rows().iter().for_each(|row| each_value(row, visit)),
        }
    }
}

pub fn change_each_value(nodes: &mut [Node], change: &mut impl FnMut(FieldId, &mut Node)) {
    for node in nodes {
        match node {
            Node::Integer(id, _) | Node::Written(id, _) => change(*id, node),
            _ => node.rows_mut().iter_mut().for_each(|row| change_each_value(row, change)),
        }
    }
}
