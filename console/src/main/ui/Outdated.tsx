import { dateTime } from "./format";
import { Notice } from "./Notice";

/** Says why a page has no news, and how old what it shows is. */
export function Outdated({ error, answeredMs }: { error?: Error; answeredMs?: number }) {
  return (
    <Notice>
      {error && `${error.message}${answeredMs === undefined ? "" : ` This page is as of ${dateTime(answeredMs)}.`}`}
    </Notice>
  );
}
