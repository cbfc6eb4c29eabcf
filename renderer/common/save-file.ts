/** Offers `data` as a file: the system's save dialog in the app, a download in a browser. */
export function saveFile(name: string, data: BlobPart): void {
  // Whatever it holds, a browser must never open it as a page of ours.
  const href = URL.createObjectURL(new Blob([data], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function dataUrlOf(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error('It could not be read. Give a file, not a folder'));
    reader.readAsDataURL(blob);
  });
}
