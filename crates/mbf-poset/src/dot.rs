//! Hasse diagrams in Graphviz's DOT language.

use std::fmt::Write;

use crate::Poset;

/// How [`Poset::to_dot`] draws an element. The default is a white box with the element's name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeStyle {
    /// Text in place of the name.
    pub label: Option<String>,
    /// A Graphviz colour, such as `lightblue` or `#f4a582`.
    pub fill: Option<&'static str>,
    /// Whether it gets a double outline.
    pub marked: bool,
}

impl Poset {
    /// The Hasse diagram in DOT, with greater elements higher up. O(n³ / 64) at worst.
    ///
    /// ```
    /// use mbf_poset::{NodeStyle, Poset};
    ///
    /// let poset = Poset::new(["low", "high"], [(0, 1)])?;
    /// let dot = poset.to_dot(|element| NodeStyle { marked: element == 1, ..Default::default() });
    /// assert!(dot.contains("1 [label=\"high\", peripheries=2") && dot.contains("0 -> 1"));
    /// # Ok::<(), mbf_poset::Error>(())
    /// ```
    pub fn to_dot(&self, mut style: impl FnMut(usize) -> NodeStyle) -> String {
        let mut dot = String::from(
            "digraph hasse {\n  rankdir=BT\n  edge [dir=none, color=gray50]\n  \
             node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica]\n",
        );
        for (element, name) in self.names().iter().enumerate() {
            let NodeStyle { label, fill, marked } = style(element);
            let label = dot_string(label.as_ref().unwrap_or(name));
            let fill = fill.map(|fill| format!(", fillcolor={}", dot_string(fill)));
            let mark = if marked { ", peripheries=2, penwidth=1.5" } else { "" };
            _ = writeln!(dot, "  {element} [label={label}{}{mark}]", fill.unwrap_or_default());
        }
        for lower in 0..self.len() {
            for upper in self.covers(lower, true) {
                _ = writeln!(dot, "  {lower} -> {upper}");
            }
        }
        dot + "}\n"
    }
}

/// `text` as a quoted DOT string that Graphviz shows as it is. Linear time.
///
/// ```
/// assert_eq!(mbf_poset::dot_string(r#"a "b" \N &lt;"#), r#""a \"b\" \\N &amp;lt;""#);
/// ```
pub fn dot_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '&' => quoted.push_str("&amp;"),
            '\n' => quoted.push_str("\\n"),
            _ if character.is_control() => quoted.push(char::REPLACEMENT_CHARACTER),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
