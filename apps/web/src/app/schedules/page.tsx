export { SchedulesPage as default } from "../../schedules/page.tsx";
