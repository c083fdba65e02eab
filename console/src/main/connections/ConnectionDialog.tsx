import { useState } from "react";
import { call } from "../api/client";
import type { Connection } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { Notice } from "../ui/Notice";
import { type Entry, entriesOf, entry, settingsOf } from "./form";
import { KINDS, type Kind, kindFields, kindNamed, kindOf, usageOf } from "./kinds";

/** Only hides what is typed. The server decides what is secret. */
const LOOKS_SECRET = /password|secret|token|jaas|key|user\.info/i;

interface Props {
  /** The connection to change, or none for a new one. */
  old?: Connection;
  taken: string[];
  onSaved: () => unknown;
  onClose: () => void;
}

export function ConnectionDialog({ old, taken, onSaved, onClose }: Props) {
  const usual = (kind?: Kind) => kind?.usualSettings.map((setting) => entry(setting)) ?? [];
  const [name, setName] = useState(old?.name ?? "");
  const [kind, setKind] = useState(old ? kindOf(old) : KINDS[0]);
  const [address, setAddress] = useState(old?.address ?? "");
  const [entries, setEntries] = useState(() => (old ? entriesOf(old) : usual(kind)));
  const edit = (key: string, change: Partial<Entry>) =>
    setEntries(entries.map((each) => (each.key === key ? { ...each, ...change } : each)));
  const moved =
    old !== undefined && old.address !== address.trim() && entries.some((each) => each.stored && !each.value);

  async function save() {
    if (!old && taken.includes(name.trim()))
      throw new Error(`There is a connection named ${name} already: edit it, or pick another name.`);
    await call("SaveConnection", {
      name: name.trim(),
      ...(kind && kindFields(kind)),
      address: address.trim(),
      ...settingsOf(entries),
    });
    await onSaved();
  }
  function pickKind(picked?: Kind) {
    setKind(picked);
    setEntries([...usual(picked), ...entries.filter((each) => each.value)]);
  }

  return (
    <Dialog
      title={old ? `Edit ${old.name}` : "Add a connection"}
      confirm={{ label: "Save", disabled: moved, action: save }}
      onClose={onClose}
    >
      {!old && (
        <>
          <Field label="Kind">
            {(control) => (
              <select {...control} value={kind?.kind} onChange={(event) => pickKind(kindNamed(event.target.value))}>
                {KINDS.map(({ kind: value, title }) => (
                  <option key={value} value={value}>
                    {title}
                  </option>
                ))}
              </select>
            )}
          </Field>
          <Field label="Name" hint={kind && usageOf(kind, name)}>
            {(control) => (
              <input
                {...control}
                required
                autoComplete="off"
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            )}
          </Field>
        </>
      )}
      <Field label="Address">
        {(control) => (
          <input
            {...control}
            className="code"
            required
            spellCheck={false}
            placeholder={kind?.address}
            value={address}
            onChange={(event) => setAddress(event.target.value)}
          />
        )}
      </Field>
      <fieldset className="entries">
        <legend>Client settings</legend>
        {entries.map(({ key, name: setting, value, stored }, at) => (
          <div key={key} className="bar">
            <input
              className="code"
              aria-label={`Name of setting ${at + 1}`}
              placeholder={kind?.otherSetting && `e.g. ${kind.otherSetting}`}
              readOnly={stored}
              value={setting}
              onChange={(event) => edit(key, { name: event.target.value })}
            />
            <input
              aria-label={`Value of ${setting || `setting ${at + 1}`}`}
              type={stored || LOOKS_SECRET.test(setting) ? "password" : "text"}
              autoComplete="new-password"
              placeholder={stored ? "Stored. Type to replace it." : undefined}
              value={value}
              onChange={(event) => edit(key, { value: event.target.value })}
            />
            <button
              type="button"
              aria-label={`Remove ${setting || `setting ${at + 1}`}`}
              onClick={() => setEntries(entries.filter((each) => each.key !== key))}
            >
              Remove
            </button>
          </div>
        ))}
        <button type="button" onClick={() => setEntries([...entries, entry()])}>
          Add a setting
        </button>
        <p className="muted">Passwords and other secrets stay on the server. They can be replaced, but never read.</p>
      </fieldset>
      <Notice tone="warning">
        {moved && "A stored secret is never sent to a new address. Type it again, or remove it."}
      </Notice>
    </Dialog>
  );
}
