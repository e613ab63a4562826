//! Finds the word that a misspelt one was meant to be.

/// How many letters must be added, dropped or changed to make one word of the other, in any letter case.
/// Only the start of a long `word` is looked at.
pub(crate) fn edits(word: &str, known: &str) -> usize {
    let mut row: Vec<usize> = (0..=known.len()).collect();
    for (i, a) in word.bytes().take(64).enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, b) in known.bytes().enumerate() {
            let best = (diagonal + usize::from(!a.eq_ignore_ascii_case(&b))).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[known.len()]
}

/// The known word that takes the fewest edits to reach, with a word that contains the other counted as close.
/// There is none if over half the letters would change.
pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let distance = |candidate: &str| {
        let candidate = candidate.to_ascii_lowercase();
        let edits = edits(&word, &candidate);
        if word.contains(&candidate) || candidate.contains(&word) { edits.min(2) } else { edits }
    };
    let best = known.iter().copied().min_by_key(|candidate| distance(candidate));
    best.filter(|best| 2 * distance(best) <= word.len().max(best.len()))
}

#[cfg(test)]
mod tests {
    use super::{edits, nearest};

    #[test]
    fn a_word_that_is_like_none_has_no_nearest() {
        let near = |word| nearest(word, &["retry", "timeouts", "pace"]);
        assert_eq!(["retries", "timeoutMs", "pcae"].map(near), [Some("retry"), Some("timeouts"), Some("pace")]);
        assert_eq!(["proxy", "fetch"].map(near), [None, None]);
    }

    #[test]
    fn each_kind_of_slip_is_one_edit_and_letter_case_is_none() {
        let words = ["retry", "RETRY", "retr", "rretry", "retri", "rerty", ""];
        assert_eq!(words.map(|word| edits(word, "retry")), [0, 0, 1, 1, 1, 2, 5]);
    }
}
