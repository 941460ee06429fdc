//! Prints Markdown tables of figures, and of ratios against their targets.

/// Prints a section's heading.
pub fn heading(title: &str) {
    println!("\n## {title}");
}

/// Prints a table with a label and `N` figures in each row.
pub fn table<const N: usize>(columns: [&str; N], rows: impl IntoIterator<Item = (String, [f64; N])>) {
    println!("\n| | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(N));
    for (label, figures) in rows {
        println!("| {label} | {} |", figures.map(number).join(" | "));
    }
}

/// The bound that a figure should keep.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

/// Prints each figure beside its target.
pub fn targets<'a>(rows: impl IntoIterator<Item = (&'a str, f64, Target)>) {
    println!("\n| Mocklord | measured | target | |\n|---|--:|--:|---|");
    for (label, figure, target) in rows {
        let (bound, met) = match target {
            Target::AtMost(limit) => (format!("≤ {limit}"), figure <= limit),
            Target::AtLeast(limit) => (format!("≥ {limit}"), figure >= limit),
        };
        println!("| {label} | {} | {bound} | {} |", number(figure), if met { "met" } else { "**missed**" });
    }
}

/// About three significant digits, with thousands set apart.
fn number(figure: f64) -> String {
    match figure {
        ..10.0 => format!("{figure:.2}"),
        ..100.0 => format!("{figure:.1}"),
        _ => grouped(figure.round() as usize),
    }
}

/// A whole number with its thousands set apart.
pub fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_as_precise_as_they_are_small() {
        assert_eq!([0.456, 14.26, 974.4, 1_058_003.0].map(number), ["0.46", "14.3", "974", "1,058,003"]);
    }
}
