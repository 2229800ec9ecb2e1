// The parts that screens are built from. Within this folder, import a part from its own file.
export * from "./Avatar";
export * from "./Button";
export * from "./conflict";
export * from "./CopyButton";
export * from "./Dialog";
export * from "./Explanation";
export * from "./FilePicker";
export * from "./form";
export * from "./lazy";
export * from "./ManyField";
export * from "./Pane";
export * from "./Picture";
export * from "./states";
export * from "./Terminal";
export * from "./text";
export * from "./toast";
