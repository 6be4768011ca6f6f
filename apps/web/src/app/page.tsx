export { FleetPage as default } from "../fleet/page.tsx";
