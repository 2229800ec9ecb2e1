export interface Attachments {
  images: Blob[];
  files: File[];
  /** Hears how much has gone, from 0 to 1. */
  onProgress: (share: number) => void;
}

/** Sends a request's JSON and its attachments as one form. It does not use fetch, which cannot report progress. */
export async function upload(request: Request, attachments: Attachments, signal?: AbortSignal): Promise<Response> {
  const { images, files, onProgress } = attachments;
  const form = new FormData();
  form.append("body", await request.text());
  for (const image of images) form.append("images", image);
  for (const file of files) form.append("files", file);
  request.headers.delete("Content-Type");
  signal?.throwIfAborted();

  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open(request.method, request.url);
    for (const [name, value] of request.headers) xhr.setRequestHeader(name, value);
    xhr.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    xhr.onerror = xhr.onabort = () => reject(new Error("The upload was cut off."));
    xhr.onload = () => {
      const { status, statusText, responseText } = xhr;
      const type = xhr.getResponseHeader("Content-Type") ?? "";
      resolve(new Response(responseText || null, { status, statusText, headers: { "Content-Type": type } }));
    };
    signal?.addEventListener("abort", () => xhr.abort());
    xhr.send(form);
  });
}
