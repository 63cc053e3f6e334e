// Stands in for Ink's exit hook in the bundle. It restores a terminal that Ink never owns here, and would add signal
// listeners to Pi.
export default function onExit(): () => void {
  return () => {};
}
