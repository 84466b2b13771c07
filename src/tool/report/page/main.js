/** @param {string} id */
async function unpack(id) {
  const packed = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {Uint8Array} bytes @param {number} start @param {number} count */
function readVarints(bytes, start, count) {
  const column = new Float64Array(count);
  for (let i = 0, at = start; i < count; i++) {
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = bytes[at++];
      column[i] += (byte & 127) * weight;
    }
  }
  return column;
}

/** Undoes PageData::add_index_column, in which an odd number stands for a negative one. @param {Float64Array} column */
function fromHighest(column) {
  let highest = 0;
  return column.map((zigzag) => {
    const index = highest + (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);
    highest = Math.max(highest, index);
    return index;
  });
}

/** @returns {Promise<ProfileData | ChangeData | ComparisonData>} */
async function loadData() {
  const [json, columns] = await Promise.all([unpack("data"), unpack("columns")]);
  return JSON.parse(new TextDecoder().decode(json), (_key, value) => {
    if (value === null) return NaN;
    if (value.column_at === undefined) return value;
    const column = readVarints(columns, value.column_at, value.count);
    return value.from_highest ? fromHighest(column) : column;
  });
}

/** @param {ProfileData | ChangeData | ComparisonData} data @returns {Child[]} */
function pageOf(data) {
  if (data.kind === "profile") return profilePage(data);
  return data.kind === "change" ? changePage(data) : comparisonPage(data);
}

document.addEventListener("DOMContentLoaded", async () => {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  try {
    fill(main, {}, pageOf(await loadData()));
  } catch (error) {
    main.append(alerts([`This report is damaged, or needs a browser from 2023 or later (${error})`]));
    throw error;
  }
});
