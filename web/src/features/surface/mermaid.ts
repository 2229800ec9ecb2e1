import mermaidUrl from "virtual:mermaid-url";
import { fetchFile } from "../../api/client";
import { ask, sandboxUrl, show } from "./sandbox";

// Mermaid needs inline styles and reads what strangers wrote, so it runs in the sandbox. Only a picture comes out.
const html = `<!doctype html><body><script>
let count = 0;
onmessage = async ({ source, data, ports: [port] }) => {
  if (source !== parent.parent) return;
  try {
    if (data.library) {
      document.head.append(Object.assign(document.createElement("script"), { text: data.library }));
      mermaid.initialize({ startOnLoad: false, securityLevel: "strict", suppressErrorRendering: true, htmlLabels: false });
      return port.postMessage({});
    }
    const holder = document.createElement("template");
    holder.innerHTML = (await mermaid.render("diagram" + count++, data.diagram)).svg;
    port.postMessage({ svg: new XMLSerializer().serializeToString(holder.content.firstElementChild) });
  } catch (error) {
    port.postMessage({ error: String(error.message) });
  }
};
</script>`;

async function fetchLibrary(): Promise<string> {
  const response = await fetchFile(mermaidUrl);
  return new Response(response.body?.pipeThrough(new DecompressionStream("gzip"))).text();
}

async function start(): Promise<Window | undefined> {
  const library = await fetchLibrary();
  const frame = Object.assign(document.createElement("iframe"), { className: "surface-studio", src: sandboxUrl });
  frame.setAttribute("sandbox", "allow-scripts");
  await new Promise((loaded) => (document.body.appendChild(frame).onload = loaded));
  await show(frame, { title: "Mermaid", html, scripts: true });
  const inner = frame.contentWindow?.[0];
  await ask(inner, { library });
  return inner;
}

let studio: Promise<Window | undefined> | undefined;

/** Draws a diagram, as the address of an image. The first one fetches Mermaid. */
export async function draw(diagram: string): Promise<string> {
  studio ??= start().catch((error) => {
    studio = undefined;
    throw error;
  });
  const { svg, error } = await ask<{ svg?: string; error?: string }>(await studio, { diagram });
  if (!svg) throw new Error(error);
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
