// Names, shortened for narrow places and simplified for searching.

// Cuts each name to `most` characters, and keeps the part that tells it from the others.
function distinctLabels(names, most) {
  const sorted = [...new Set(names)].sort().map((name) => [...name]);
  const agreement = (a, b = []) => {
    const at = a.findIndex((letter, at) => letter !== b[at]);
    return at < 0 ? a.length : at;
  };
  const labels = new Map();
  sorted.forEach((name, at) => {
    // A name must be shown where it parts from the one before it, and from the one after it.
    const [first, last] = [sorted[at - 1], sorted[at + 1]].map((other) => agreement(name, other)).sort((a, b) => a - b);
    const piece = (from, length) => name.slice(from, from + length).join("");
    const half = Math.floor((most - 3) / 2);
    const around = (place) => Math.max(0, Math.min(place - 2, name.length - half));
    const rest = (from) => (from < name.length ? "…" : "");
    let label = name.join("");
    if (name.length > most && last < most - 1) label = `${piece(0, most - 1)}…`;
    else if (name.length > most && name.length - first < most) label = `…${piece(name.length - most + 1, most)}`;
    else if (name.length > most) {
      const [one, two] = [around(first), Math.max(around(last), around(first) + half)];
      label = `${one ? "…" : ""}${piece(one, half)}${rest(one + half)}${piece(two, half)}${rest(two + half)}`;
    }
    labels.set(name.join(""), label);
  });
  return names.map((name) => labels.get(name));
}

// These letters have no accent that Unicode can take off.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", þ: "th", ł: "l", ı: "i", ħ: "h" };

// Accents and letter case do not matter to a search.
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^\0-~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
