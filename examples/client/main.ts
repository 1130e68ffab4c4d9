// A client whose types are generated from the OpenAPI file, so a wrong path or field does not compile.
// Against a test store, in this folder:
//
//   npm install && npm start
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const api = createClient<paths>({
  baseUrl: process.env.TRANCHE_URL ?? "http://127.0.0.1:8080",
  headers: { Authorization: `Bearer ${process.env.TRANCHE_ADMIN_KEY}` },
});

const { data: plan, error } = await api.POST("/v1/plans", {
  params: { header: { "Idempotency-Key": "order-1042" } },
  body: {
    total: 10000,
    currency: "USD",
    schedule: { start: "2040-01-31", count: 3, interval: "month" },
    payer: { external_id: "cus-1" },
    payment_method: { gateway: "sandbox", token: "tok_ok" },
  },
});
if (!plan?.id) {
  throw new Error(error?.detail);
}

const { data: page } = await api.GET("/v1/installments", { params: { query: { plan_id: plan.id } } });
for (const installment of page?.data ?? []) {
  console.log(installment.due_date, installment.amount, installment.status);
}

const refused = await api.POST("/v1/plans/{id}/credit", { params: { path: { id: plan.id } }, body: { amount: -1 } });
console.log(refused.error?.status, refused.error?.errors?.[0].field);
