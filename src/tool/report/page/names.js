/** Gives up the parameters, then the outer scopes, then the end. @param {string} label @param {number} room */
function fitted(label, room) {
  if (label.length <= room) return label;
  const scope = /^[\w$]+(<[^<>]*>)?(::|\.(?!so\b))/;
  let short = label.replace(/(?<!operator|^)\([^()]*\)( const)?$/, "");
  while (short.length > room && scope.test(short)) short = short.replace(scope, "");
  return short.length > room ? `${short.slice(0, room - 1)}…` : short;
}

/**
 * The same, but a label that would then look like a rival's is shown from the word in which they differ.
 * @param {string} label @param {string[]} rivals @param {number} room
 */
function fittedApart(label, rivals, room) {
  const short = fitted(label, room);
  let differsAt = -1;
  for (const rival of rivals) {
    if (rival === label || fitted(rival, room) !== short) continue;
    let at = 0;
    while (label[at] === rival[at]) at++;
    differsAt = Math.max(differsAt, at);
  }
  if (differsAt < 0) return short;
  const wordStart = label.slice(0, differsAt).search(/[a-zA-Z\d]*$/);
  const from = Math.min(Math.max(wordStart, differsAt - (room >> 1)), label.length - room + 1);
  const tail = from > 0 ? `…${label.slice(from)}` : label;
  return tail.length > room ? `${tail.slice(0, room - 1)}…` : tail;
}

/**
 * Which functions a search finds, by their full names or as they are displayed. "…" or "..." stands for any text.
 * @param {Names} data @param {string} query
 */
function matchNames({ names, labels }, query) {
  const pieces = query.toLowerCase().split(/…|\.\.\./);
  const isMatch = (/** @type {string} */ name) => {
    const lower = name.toLowerCase();
    let from = 0;
    return pieces.every((piece) => {
      const at = lower.indexOf(piece, from);
      from = at + piece.length;
      return at >= 0;
    });
  };
  return names.map((name, index) => isMatch(labels[index]) || isMatch(name));
}

/** A name that wraps after its separators, so that no part of it is ever hidden. @param {string} label */
function wrappable(label) {
  return label.split(/(?<=::|[,(<]|[^_:]_(?!_))/).flatMap((piece) => [piece, html("wbr")]);
}

/** @param {Names} data @param {number} name @param {(name: number) => void} [choose] */
function nameCell(data, name, choose) {
  const attributes = { class: "name", title: data.names[name] };
  const node = choose ? button("", () => choose(name), attributes) : html("code", attributes);
  return fill(node, {}, wrappable(data.labels[name]));
}

/** @param {Functions} data @param {number} file @param {number} line */
function placeCell(data, file, line) {
  const path = data.paths[file];
  return html("code", { title: path }, path.slice(path.lastIndexOf("/") + 1), line > 0 && `:${line}`);
}
